import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startPhp } from "./php.ts";
import { needDebian, PASSWORD, run } from "./servers.ts";

/** Debian's phpMyAdmin, with the table `harbour.berths`. */
export async function startPhpmyadmin(servers, database) {
  needDebian(["phpmyadmin"]);
  const root = join(servers.folder, "phpmyadmin");
  run("cp", ["-rL", "/usr/share/phpmyadmin", root]);
  // The copy gets settings of its own, so that those of the machine stay as they are.
  const paths = join(root, "libraries", "vendor_config.php");
  writeFileSync(
    paths,
    readFileSync(paths, "utf8").replace("/etc/phpmyadmin", root).replace("/var/lib/phpmyadmin", root),
  );
  writeFileSync(
    join(root, "config.inc.php"),
    `<?php
    $cfg["blowfish_secret"] = "${"s".repeat(32)}";
    $cfg["Servers"][1] = ["host" => "127.0.0.1", "port" => "${database.port}"];`,
  );
  database.sql(`create database harbour; use harbour;
    create table berths (id int primary key, boat varchar(40), fee decimal(7, 2), state enum('free', 'booked'), remark text);
    insert into berths select seq, concat('Boat ', seq), seq * 12.5, 1 + seq % 2,
      elt(1 + seq % 4, null, '', 'says "hello", twice', 'deep keel') from seq_1_to_80`);
  const fields = { pma_username: database.user, pma_password: PASSWORD };
  return { url: await startPhp(servers, root), sql: database.sql, login: { path: "/index.php", fields } };
}
