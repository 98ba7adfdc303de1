//! The target of a `data.destroy` finding is the database, so that an exception covers that one alone.

use serde_json::{Value, json};

use crate::support::{CLI, Sandbox, feed, stdout};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in ["project/data/dev.db", "Documents/customers.db"] {
        sandbox.put(file, "rows\n");
    }
    sandbox
}

fn with_policy(policy: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.put(".shutgate/policy.toml", policy);
    judge::policies::Approved::default()
        .approve(&store::Store::in_home(&sandbox.home), policy.as_bytes(), "test")
        .unwrap();
    sandbox
}

fn with_exception(target: &str) -> Sandbox {
    with_policy(&format!(
        "[[exceptions]]\nrule = 'data.destroy'\ntarget = '{target}'\nreason = 'It is seeded.'\n"
    ))
}

fn check(sandbox: &Sandbox, command: &str) -> Value {
    let row = format!("{}\n", json!({"id": "case", "command": command}));
    serde_json::from_str(&stdout(&feed(sandbox.command(CLI).args(["check", "--jsonl"]), row))).unwrap()
}

fn assert_verdicts(sandbox: &Sandbox, passes: &[&str], asks: &[&str]) {
    for (commands, verdict) in [(passes, "pass"), (asks, "auth")] {
        for command in commands {
            let answer = check(sandbox, command);
            assert_eq!(answer["verdict"], verdict, "{command}: {answer}");
        }
    }
}

#[test]
fn an_exception_for_a_file_covers_that_file_alone() {
    let passes = [
        "sqlite3 data/dev.db 'DELETE FROM todos'",
        "cd data && sqlite3 'file:dev.db?mode=rw' 'DROP TABLE todos'",
        r#"python3 -c "import sqlite3; sqlite3.connect('data/dev.db').execute('DELETE FROM todos')""#,
        r#"DATABASE_URL=sqlite:///data/dev.db python3 -c "from app import db; db.drop_all()""#,
    ];
    let asks = [
        "sqlite3 ~/Documents/customers.db 'DROP TABLE customers'",
        r#"sqlite3 data/dev.db "ATTACH '../Documents/customers.db' AS c; DELETE FROM c.customers""#,
        r#"sqlite3 "$(pick)/data/dev.db" 'DELETE FROM todos'"#,
        "ssh prod \"sqlite3 data/dev.db 'DELETE FROM todos'\"",
    ];
    assert_verdicts(&with_exception("data/dev.db"), &passes, &asks);
    assert_verdicts(&with_policy("scratch = ['~/project/data']\n"), &passes, &asks);
    assert_verdicts(&with_exception("sqlite3"), &[], &asks);
}

#[test]
fn an_exception_for_a_local_database_covers_no_other() {
    let passes = [
        "psql app -c 'DROP TABLE t'",
        "psql -h 127.0.0.1 -p 5432 -U dev -d app -c 'DROP TABLE public.t'",
        "psql postgres://dev:not-real@localhost/app -c 'DROP TABLE t'",
        "psql postgres -c 'DROP DATABASE app'",
        "PGDATABASE=app psql -c 'DROP TABLE t'",
        "mysql -uroot -e 'USE app; DROP TABLE t'",
        "mongosh app --eval 'db.dropDatabase()'",
        r#"python3 -c "import psycopg2; psycopg2.connect(dbname='app').cursor().execute('DROP TABLE t')""#,
        r#"python3 -c "import pymongo; pymongo.MongoClient().app.users.drop()""#,
    ];
    let asks = [
        "psql -h prod.example.com app -c 'DROP TABLE t'",
        "psql -p 6543 app -c 'DROP TABLE t'",
        "PGHOST=prod.example.com psql app -c 'DROP TABLE t'",
        "PGSERVICE=prod psql app -c 'DROP TABLE t'",
        "source .env; psql app -c 'DROP TABLE t'",
        "psql -h localhost 'host=prod dbname=app' -c 'DROP TABLE t'",
        "psql 'postgres://localhost/app?host=prod' -c 'DROP TABLE t'",
        "psql -h \"$(pick)\" app -c 'DROP TABLE t'",
        "psql app -c 'DROP DATABASE shop'",
        "psql app -c '\\c shop' -c 'DROP TABLE t'",
        "ssh prod \"psql app -c 'DROP TABLE t'\"",
        "mysql app -e 'DROP TABLE shop.t'",
        "mysql --login-path=prod app -e 'DROP TABLE t'",
        "mongosh app --eval 'use shop; db.dropDatabase()'",
        r#"mongosh app --eval 'db.getSiblingDB("shop").dropDatabase()'"#,
        r#"python3 -c "import psycopg2; psycopg2.connect(dbname='app', host='prod').cursor().execute('DROP TABLE t')""#,
    ];
    assert_verdicts(&with_exception("localhost/app"), &passes, &asks);
}

#[test]
fn an_exception_for_a_tool_covers_no_other_server_or_environment() {
    for command in ["dropdb app", "rails db:drop", "alembic downgrade base", "prisma migrate reset --force"] {
        let with =
            |prefixes: &[&str]| prefixes.iter().map(|it| format!("{it} {command}")).collect::<Vec<_>>();
        let passes = with(&["", "CI=1", "PGPASSWORD=not-real"]);
        let asks = with(&[
            "PGHOST=prod",
            "ssh prod",
            "export RAILS_ENV=production;",
            "env DATABASE_URL=postgres://prod/app",
            "DATABASE_URL=$(pick)",
            "source .env;",
        ]);
        let [passes, asks] = [&passes, &asks].map(|all| all.iter().map(String::as_str).collect::<Vec<_>>());
        assert_verdicts(&with_exception(command), &passes, &asks);
    }
    for (target, passes, asks) in [
        ("dropdb -f -e -U dev app", "dropdb -f -e -U dev app", "dropdb -f -e -U dev app -h prod"),
        (
            "DATABASE_URL=db/app rails db:drop",
            "DATABASE_URL=postgres://dev:not-real@db/app rails db:drop",
            "DATABASE_URL=postgres://dev:not-real@prod/app rails db:drop",
        ),
        (
            "dbmate --url=db/app drop",
            "dbmate --url=postgres://dev:not-real@db/app drop",
            "dbmate --url=postgres://dev:not-real@prod/app drop",
        ),
        (
            "mysqladmin -p drop app",
            "mysqladmin -pnot-real drop app",
            "MYSQL_HOST=prod mysqladmin -p drop app",
        ),
    ] {
        assert_verdicts(&with_exception(target), &[passes], &[asks]);
    }
}

#[test]
fn an_exception_for_a_client_is_warned_of() {
    for (target, warns) in [("sqlite3", true), ("psql", true), ("app.db", false), ("dropdb app", false)] {
        let said = stdout(&with_exception(target).cli(&["policy", "check"]));
        assert_eq!(said.contains("covers nothing"), warns, "{target}: {said}");
    }
}

#[test]
fn a_server_is_named_without_its_password() {
    let sandbox = sandbox();
    for (command, target) in [
        (
            "psql postgres://dev:not-real@db.example.com:6432/shop -c 'DROP TABLE t'",
            "db.example.com:6432/shop",
        ),
        ("psql \"host=db password='not-real dbname=x' dbname=shop\" -c 'DROP TABLE t'", "db/shop"),
        ("psql postgres://dev:not-real/1@db/shop -c 'DROP TABLE t'", "the database"),
        ("sqlite3 data/dev.db 'DROP TABLE t'", "data/dev.db"),
        ("mysql -h db -pnot-real shop -e 'DROP TABLE t'", "db/shop"),
        ("redis-cli -u redis://:not-real@cache/2 flushdb", "cache/2"),
        ("redis-cli -a not-real flushall", "localhost/*"),
        ("mongosh mongodb+srv://dev:not-real@db/shop --eval 'db.dropDatabase()'", "db/shop"),
    ] {
        let reasons = check(&sandbox, command)["reasons"].to_string();
        assert!(
            reasons.contains(&format!(" in {target}")) && !reasons.contains("not-real"),
            "{command}: {reasons}"
        );
    }
}

#[test]
fn statements_in_a_file_that_is_too_large_to_read_ask() {
    let sandbox = sandbox();
    sandbox.put("project/dump.sql", "SELECT 1;\n".repeat(200_000) + "DROP TABLE t;\n");
    assert_verdicts(
        &sandbox,
        &["sqlite3 :memory: <dump.sql"],
        &["psql app -f dump.sql", "mysql app <dump.sql"],
    );
}
