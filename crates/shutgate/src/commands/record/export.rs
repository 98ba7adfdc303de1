//! `shutgate audit export`

use std::process::ExitCode;

use anyhow::Context;
use export::{Destination, Exporter, otlp_headers};
use store::Store;
use store::text::count;

const SECRET: &str = "SHUTGATE_WEBHOOK_SECRET";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    to: To,
    /// Go on sending records as they are written, and never give up on a server that is down
    #[arg(short, long)]
    follow: bool,
    /// How often to try again before giving up
    #[arg(long, value_name = "N", default_value_t = 4, conflicts_with = "follow")]
    retries: u32,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct To {
    /// An OTLP/HTTP endpoint; headers come from OTEL_EXPORTER_OTLP_HEADERS
    #[arg(long, value_name = "URL")]
    otlp: Option<String>,
    /// A syslog receiver: tls://HOST[:PORT], tcp://… or udp://…
    #[arg(long, value_name = "URL")]
    syslog: Option<String>,
    /// A webhook; the signing secret comes from SHUTGATE_WEBHOOK_SECRET
    #[arg(long, value_name = "URL")]
    webhook: Option<String>,
}

impl To {
    fn destination(self) -> anyhow::Result<Destination> {
        Ok(match (self.otlp, self.syslog, self.webhook) {
            (Some(url), ..) => {
                let headers = std::env::var("OTEL_EXPORTER_OTLP_HEADERS").unwrap_or_default();
                Destination::Otlp {
                    url,
                    headers: otlp_headers(&headers).context("OTEL_EXPORTER_OTLP_HEADERS")?,
                }
            }
            (_, Some(url), _) => Destination::Syslog { url },
            (.., url) => Destination::Webhook {
                url: url.context("no destination is given")?,
                secret: std::env::var(SECRET)
                    .ok()
                    .with_context(|| format!("set {SECRET} to the signing secret"))?,
            },
        })
    }
}

pub fn run(store: &Store, args: Args) -> anyhow::Result<ExitCode> {
    let mut exporter = Exporter::open(store, &args.to.destination()?)?;
    let mut warn = |message: &str| eprintln!("shutgate: {}", store::text::visible(message));
    if args.follow {
        loop {
            exporter.catch_up(u32::MAX, &mut warn)?;
            std::thread::sleep(super::output::FOLLOW_PAUSE);
        }
    }
    let sent = exporter.catch_up(args.retries.saturating_add(1), &mut warn)?;
    anstream::println!(
        "Sent {}; delivered up to record {}.",
        count(sent, "record"),
        exporter.delivered().seq
    );
    Ok(ExitCode::SUCCESS)
}
