import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startPhp } from "./php.ts";
import { needDebian, PASSWORD, run } from "./servers.ts";

/** Debian's WordPress, with 60 posts. */
export async function startWordpress(servers, database) {
  needDebian(["wordpress", "wordpress-theme-twentytwentythree", "php-gd"]);
  const root = join(servers.folder, "wordpress");
  // Debian links bundled libraries to its own copies, and some of those links lead nowhere.
  run("sh", ["-c", 'cp -rL /usr/share/wordpress "$0" 2>/dev/null; true', root]);
  const constants = {
    DB_NAME: "wordpress",
    DB_USER: database.user,
    DB_PASSWORD: PASSWORD,
    DB_HOST: `127.0.0.1:${database.port}`,
    DB_CHARSET: "utf8mb4",
    FS_METHOD: "direct",
    WP_HTTP_BLOCK_EXTERNAL: true,
    DISABLE_WP_CRON: true,
  };
  const defines = Object.entries(constants).map(([name, value]) => `define("${name}", ${JSON.stringify(value)});`);
  writeFileSync(
    join(root, "wp-config.php"),
    ["<?php", ...defines, '$table_prefix = "wp_";', 'require_once ABSPATH . "wp-settings.php";'].join("\n"),
  );
  database.sql("create database wordpress");
  const url = await startPhp(servers, root);
  const form = { weblog_title: "Harbour Log", user_name: "editor", admin_email: "editor@example.test", pw_weak: "1" };
  await fetch(`${url}/wp-admin/install.php?step=2`, {
    method: "POST",
    body: new URLSearchParams({ ...form, admin_password: PASSWORD, admin_password2: PASSWORD }),
  }).then((response) => response.text());
  database.sql(`use wordpress;
    insert into wp_posts (post_author, post_title, post_name, post_content, post_date, post_date_gmt, post_modified,
      post_modified_gmt, post_excerpt, to_ping, pinged, post_content_filtered)
    select 1, concat('Tide table ', seq), concat('tide-', seq),
      concat('<!-- wp:paragraph --><p>High water came ', seq, ' minutes late.</p><!-- /wp:paragraph -->'),
      now() - interval seq day, now() - interval seq day, now(), now(), '', '', '', '' from seq_1_to_60`);
  return { url, sql: database.sql, login: { path: "/wp-login.php", fields: { log: "editor", pwd: PASSWORD } } };
}
