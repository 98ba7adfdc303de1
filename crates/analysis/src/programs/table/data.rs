//! Rows for migration tools, frameworks and hosted databases.

use super::row::{DEPLOY, DESTROY, Does, HOSTED_SECRET, PUBLISH, RESET, Row, STOP};

/// The tools that can be pointed at an SQLite file.
pub const TAKE_SQLITE: &str = "prisma drizzle-kit alembic aerich flask manage.py artisan rails rake diesel sqlx sea-orm-cli \
    dbmate goose migrate atlas dotnet";

pub fn rows(name: &str) -> Option<&'static [Row]> {
    Some(match name {
        "prisma" => &[
            ("migrate reset", RESET),
            ("db push --accept-data-loss|--force-reset", RESET),
            ("migrate diff --shadow-database-url !SHADOW", RESET),
            ("db execute", Does::Sql),
        ],
        "drizzle-kit" => &[("push* --force", RESET), ("drop", RESET)],
        "supabase" => &[
            ("db reset", RESET),
            ("migration down", RESET),
            ("stop --no-backup", RESET),
            ("db query", Does::Sql),
            ("functions deploy", DEPLOY),
            ("secrets set|unset", HOSTED_SECRET),
            ("projects api-keys", Does::PrintsSecret),
            ("* delete|rm", DESTROY),
        ],
        "alembic" => &[("downgrade !--sql", RESET)],
        "flask" => &[("db downgrade !--sql", RESET)],
        "manage.py" | "django-admin" => {
            &[("flush|reset_db|reset_schema", RESET), ("migrate * zero !--plan|--fake", RESET)]
        }
        "rails" | "rake" => &[
            (
                "~db:drop*|db:reset|db:purge*|db:rollback*|db:schema:load|db:truncate_all|db:seed:replant|db:migrate:reset|db:migrate:down|db:migrate:redo !~RAILS_ENV=test",
                RESET,
            ),
            ("~db:* ~RAILS_ENV=test ~RAILS_ENV=*^RAILS_ENV=test", RESET),
            ("credentials:show", Does::PrintsSecret),
            ("release", PUBLISH),
        ],
        "artisan" => {
            &[("migrate:fresh|migrate:reset|migrate:refresh|migrate:rollback|db:wipe !--env=testing", RESET)]
        }
        "console" => &[
            ("doctrine:database:drop|doctrine:schema:drop|doctrine:fixtures:load !--append", RESET),
            ("doctrine:schema:update --force", RESET),
        ],
        "mix" => &[("ecto.drop|ecto.reset|ecto.rollback", RESET), ("hex.publish", PUBLISH)],
        "sequelize" | "knex" | "typeorm" | "mikro-orm" => &[(
            "db:drop|db:migrate:undo*|db:seed:undo*|migrate:rollback|migrate:down|schema:drop|schema:fresh|migration:revert|migration:fresh|migration:down",
            RESET,
        )],
        "diesel" | "sqlx" | "sea-orm-cli" | "dbmate" | "goose" | "migrate" | "flyway" | "liquibase"
        | "atlas" => &[
            ("new|create|add|status", Does::Nothing),
            (
                "** drop|drop-all|dropAll|reset|revert|redo|down|down-to|rollback*|clean|undo|fresh|refresh",
                RESET,
            ),
            ("schema apply --auto-approve", RESET),
        ],
        "aerich" => &[("downgrade", RESET)],
        "hasura" => &[("migrate apply --down", RESET), ("", Does::ByVerbs)],
        "wp" => &[("site empty", RESET), ("db query", Does::Sql), ("db reset|drop|clean", RESET)],
        "drush" => &[
            ("site:install|site-install|si|sql:drop|sql-drop|sql:create", RESET),
            ("sql:query|sqlq", Does::Sql),
        ],
        "etcdctl" => &[("del --prefix|--from-key", RESET)],
        "rabbitmqctl" => &[("reset|force_reset|purge_*|delete_*", RESET), ("stop|stop_app|shutdown", STOP)],
        "dropdb" | "pg_dropcluster" => &[("*", RESET)],
        "pg_dump" => {
            &[("-f|--file", Does::Writes("-f --file")), ("-c|--clean", Does::Prints("DROP TABLE …;"))]
        }
        "mysqldump" | "mariadb-dump" => {
            &[("!--skip-add-drop-table|--no-create-info|-t", Does::Prints("DROP TABLE …;"))]
        }
        "pg_restore" => &[("-c|--clean -d|--dbname", RESET)],
        "mysqladmin" => &[("** drop", RESET)],
        "mongorestore" | "mongoimport" => &[("--drop", RESET)],
        "turso" | "pscale" | "neonctl" | "neon" => {
            &[("** destroy|delete|reset", DESTROY), ("db shell", Does::Sql)]
        }
        _ => return None,
    })
}
