import { freePort, needDebian, untilServing } from "./servers.ts";

/** Serves a folder with PHP's own server, and gives its address. */
export async function startPhp({ start }, root) {
  needDebian(["php-cli", "php-mysql", "php-xml", "php-mbstring", "php-curl"]);
  const host = `127.0.0.1:${await freePort()}`;
  start("php", ["-d", "opcache.enable_cli=1", "-S", host, "-t", root], {
    env: { ...process.env, PHP_CLI_SERVER_WORKERS: "4" },
  });
  await untilServing(`http://${host}/favicon.ico`);
  return `http://${host}`;
}
