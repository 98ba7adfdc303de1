//! Any bytes as each host's payload, and then the call that they are read as.
#![no_main]

use hosts::{Answer, Event, Host};
use policy::InForce;
use world::fake::{self, Fake};

thread_local! {
    static WORLD: Fake = fake::example();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for host in Host::ALL {
        match host.read(bytes).map(|payload| payload.event) {
            Ok(Event::Tool { call, .. }) => {
                assert!(call.cwd.starts_with('/'), "{call:?} has no absolute folder");
                WORLD.with(|world| InForce::default().decide(&call, analysis::analyze(&call, world), world));
            }
            Ok(_) => {}
            Err(malformed) => {
                let reply = host.reply(Answer::Refuse(&malformed.to_string()));
                assert_eq!(reply.exit, 2);
                assert!(reply.stdout.is_empty() || reply.stdout.parse::<serde_json::Value>().is_ok());
            }
        }
    }
});
