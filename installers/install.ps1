<#
.SYNOPSIS
Installs Tabrein for this user on Windows. It needs neither Node nor administrator rights.

.PARAMETER From
The folder or the base URL of a release: the place that has SHA256SUMS. By default the folder of this script.

.PARAMETER ExtensionId
Also allow the extension with this id, such as a store's build.

.PARAMETER NoPath
Leave your Path as it is. By default the program's folder is added to it.
#>
param(
  [string] $From = $PSScriptRoot,
  [string[]] $ExtensionId = @(),
  [switch] $NoPath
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

# Not Get-FileHash, which Windows PowerShell lacks when it has inherited the module path of PowerShell 7.
function Get-Sha256([string] $Path) {
  $hash = [Security.Cryptography.SHA256]::Create().ComputeHash([IO.File]::ReadAllBytes($Path))
  [BitConverter]::ToString($hash).Replace('-', '')
}

function Join-PathList([string] $List, [string] $Folder) {
  $separator = [IO.Path]::PathSeparator
  if ([Environment]::ExpandEnvironmentVariables($List).Split($separator) -contains $Folder) { return $List }
  "$($List.TrimEnd($separator))$separator$Folder".TrimStart($separator)
}

# Through the registry, because [Environment] would replace each %VARIABLE% in the Path with its present value.
function Add-UserPath([string] $Folder) {
  $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
  $before = [string] $key.GetValue('Path', '', 'DoNotExpandEnvironmentNames')
  $after = Join-PathList $before $Folder
  if ($after -eq $before) { return }
  $key.SetValue('Path', $after, 'ExpandString')
  # Removing a variable that is not there makes Windows tell running programs to read the environment again.
  [Environment]::SetEnvironmentVariable('TABREIN_PATH_CHANGED', $null, 'User')
  "Added $Folder to your Path. Terminals and agents that are open see it once they are started again."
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
  if ((Get-Sha256 $program) -ne $expected) {
    Stop-Install "the checksum of $binary is not the one in SHA256SUMS" 'the file is damaged or was altered, so get it again; nothing was installed'
  }
  $flags = @($ExtensionId | ForEach-Object { '--extension-id', $_ })
  $tabreinHome = if ($env:TABREIN_HOME) { $env:TABREIN_HOME } else { [IO.Path]::Combine($HOME, '.tabrein') }
  $bin = [IO.Path]::GetFullPath([IO.Path]::Combine($PWD.ProviderPath, $tabreinHome, 'bin'))
  # Before the install, which would otherwise advise the person to do this.
  if (-not $NoPath) { $env:PATH = Join-PathList $env:PATH $bin }
  & $program install @flags
  if ($LASTEXITCODE -ne 0) { Stop-Install 'tabrein install failed' 'its own message above names the cause' }
  if (-not $NoPath -and $env:OS -eq 'Windows_NT') { Add-UserPath $bin }
  if (-not [Console]::IsOutputRedirected) { & $program setup }
} catch {
  [Console]::Error.WriteLine("error: $($_.Exception.Message)")
  # Run as a file, this sets the exit code. Pasted into a prompt, `exit` would close the person's window.
  if ($PSCommandPath) { exit 1 }
} finally {
  Remove-Item -LiteralPath $scratch -Recurse -Force -ErrorAction SilentlyContinue
}
