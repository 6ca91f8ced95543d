<#
.SYNOPSIS
Installs Tabrein for this user on Windows. It needs neither Node nor administrator rights.

.PARAMETER From
The folder or the base URL of a release: the place that has SHA256SUMS. By default the folder of this script.

.PARAMETER ExtensionId
Also allow the extension with this id, such as a store's build.
#>
param(
  [string] $From = $PSScriptRoot,
  [string[]] $ExtensionId = @()
)

$ErrorActionPreference = 'Stop'
# Windows PowerShell downloads many times more slowly while it draws a progress bar.
$ProgressPreference = 'SilentlyContinue'
$binary = 'tabrein-win-x64.exe'
$whereHint = 'give the folder or the base URL of a release: install.ps1 -From RELEASE'

function Stop-Install([string] $Message, [string] $Hint) {
  throw "$Message`nhint: $Hint"
}

function Get-ReleaseFile([string] $Name, [string] $Folder) {
  $path = [IO.Path]::Combine($Folder, $Name)
  try {
    if ($From -match '^https?://') {
      # Not -OutFile, which takes brackets in a path for wildcards.
      $response = Invoke-WebRequest -UseBasicParsing -Uri "$($From.TrimEnd('/'))/$Name"
      [IO.File]::WriteAllBytes($path, $response.RawContentStream.ToArray())
    } else {
      [IO.File]::Copy([IO.Path]::Combine((Convert-Path -LiteralPath $From), $Name), $path)
    }
  } catch {
    Stop-Install "cannot get $Name from ${From}: $($_.Exception.Message)" $whereHint
  }
  $path
}

$scratch = [IO.Path]::Combine([IO.Path]::GetTempPath(), "tabrein-$([Guid]::NewGuid())")
try {
  if (-not $From) { Stop-Install 'no release was given' $whereHint }
  [void] [IO.Directory]::CreateDirectory($scratch)
  $checksums = [IO.File]::ReadAllText((Get-ReleaseFile 'SHA256SUMS' $scratch))
  if ($checksums -notmatch "(?m)^([0-9a-f]{64}) [ *]?$([regex]::Escape($binary))\s*$") {
    Stop-Install "SHA256SUMS has no line for $binary" 'use a release that was made for Windows'
  }
  $expected = $Matches[1]
  $program = Get-ReleaseFile $binary $scratch
  if ((Get-FileHash -LiteralPath $program -Algorithm SHA256).Hash -ne $expected) {
    Stop-Install "the checksum of $binary is not the one in SHA256SUMS" 'the file is damaged or was altered, so get it again; nothing was installed'
  }
  $flags = @($ExtensionId | ForEach-Object { '--extension-id', $_ })
  & $program install @flags
  if ($LASTEXITCODE -ne 0) { Stop-Install 'tabrein install failed' 'its own message above names the cause' }
} catch {
  [Console]::Error.WriteLine("error: $($_.Exception.Message)")
  # Run as a file, this sets the exit code. Pasted into a prompt, `exit` would close the person's window.
  if ($PSCommandPath) { exit 1 }
} finally {
  Remove-Item -LiteralPath $scratch -Recurse -Force -ErrorAction SilentlyContinue
}
