import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, needDebian, PASSWORD, run, untilServing } from "./servers.ts";

const PROGRAM = "/usr/share/redmine";
const EMPTY_DATABASE = "/var/lib/dbconfig-common/sqlite3/redmine/instances/default/redmine_default";

// Only a feature has the custom fields, so they come when the form is drawn again.
const DATA = `
Redmine::DefaultData::Loader.load("en") if Redmine::DefaultData::Loader.no_data?
User.current = User.find_by_login("admin").tap { |admin| admin.update!(password: "${PASSWORD}", must_change_passwd: false) }
Setting.notified_events = []
project = Project.create!(name: "Marina", identifier: "marina", trackers: Tracker.all)
features = Tracker.where(name: "Feature")
{ "Owner" => ["string", []], "Pontoon" => ["list", %w[North East South]] }.each do |name, (format, values)|
  IssueCustomField.create!(name:, field_format: format, possible_values: values, is_for_all: true, is_filter: true, trackers: features)
end
IssuePriority.all.each do |priority|
  Issue.create!(project:, tracker: Tracker.first, author: User.current, priority:, subject: "A #{priority.name.downcase} leak")
end
(1..15).each { |number| Issue.create!(project:, tracker: Tracker.find_by_name("Support"), author: User.current, subject: "Berth #{number}") }
`;

/** Debian's Redmine on SQLite, with the project `marina`. */
export async function startRedmine({ folder, start }) {
  needDebian(["redmine", "redmine-sqlite", "ruby-webrick", "sqlite3"]);
  const [port, home] = [await freePort(), join(folder, "redmine")];
  const [database, gemfile] = [join(home, "redmine.db"), join(PROGRAM, "Gemfile.local")];
  mkdirSync(home);
  copyFileSync(EMPTY_DATABASE, database);
  writeFileSync(join(home, "data.rb"), DATA);
  // Debian's package names no web server, and this file is the place for one.
  writeFileSync(gemfile, 'gem "webrick"\n');
  const settings = { RAILS_ENV: "production", REDMINE_INSTANCE: "default", RAILS_SERVE_STATIC_FILES: "1" };
  const options = { cwd: PROGRAM, env: { ...process.env, ...settings, DATABASE_URL: `sqlite3:${database}` } };
  run("ruby", ["bin/rails", "runner", join(home, "data.rb")], options);
  const address = ["-b", "127.0.0.1", "-p", String(port)];
  start("ruby", ["bin/rails", "server", "-u", "webrick", ...address, "-P", join(home, "pid")], options);
  const url = `http://127.0.0.1:${port}`;
  await untilServing(url);
  const sql = (query) => JSON.parse(run("sqlite3", ["-json", "-cmd", ".timeout 5000", database, query]) || "[]");
  return { url, sql, login: { path: "/login", fields: { username: "admin", password: PASSWORD } } };
}
