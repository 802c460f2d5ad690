// kedge/sql
export { type PostgresOptions, postgresStore } from "./stores/postgres.js";
export type { PostgresClient, PostgresPool } from "./stores/postgres-session.js";
export { type SqliteDatabase, type SqliteOptions, sqliteStore } from "./stores/sqlite.js";
