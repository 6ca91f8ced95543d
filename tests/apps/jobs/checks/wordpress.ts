import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { ROOT } from "../../../harness/site.ts";

export function copyPicture(folder) {
  const path = join(folder, "quay.png");
  copyFileSync(join(ROOT, "docs", "images", "popup.png"), path);
  return path;
}

const published = (title) => `from wordpress.wp_posts p where post_title = '${title}' and post_status = 'publish'`;

export function checkPost(sql, { title, category, tag }) {
  const post = published(title);
  const content = sql(`select post_content ${post}`);
  assert.match(content, /wp:heading.*<h2[^>]*>Rates<\/h2>.*<li>Small boats<\/li>.*<li>Long boats<\/li>/);
  assert.match(content, /wp:image.*wp-content\/uploads\/[\d/]+quay[^"]*\.png/);
  const terms = sql(`use wordpress; select concat(taxonomy, ' ', name) from wp_term_relationships
    join wp_term_taxonomy using (term_taxonomy_id) join wp_terms using (term_id)
    where object_id = (select id ${post}) order by taxonomy`);
  assert.equal(terms, `category ${category}\npost_tag ${tag}\n`);
}

export function checkPlainPost(sql, title) {
  assert.match(sql(`select post_content ${published(title)}`), /^[^\n]*<p>High water is at six\.<\/p>[^\n]*\n$/);
}

export function checkTemplate(sql) {
  const template = sql("select post_content from wordpress.wp_posts where post_type = 'wp_template'");
  assert.match(template, /<h1[^>]*>News from the quay<\/h1>/);
  assert.doesNotMatch(template, /philosophy/);
}

export function checkExport(sql, folder) {
  const rows = parse(readFileSync(join(folder, "posts.csv")), { columns: true, bom: true });
  const titles = sql(`select post_title from wordpress.wp_posts
    where post_type = 'post' and post_status = 'publish' order by post_date desc`);
  assert.ok(rows.length > 60);
  assert.deepEqual(
    rows.map(({ Title }) => Title),
    titles.trim().split("\n"),
  );
}
