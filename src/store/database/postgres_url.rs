//! Reads a PostgreSQL URL as libpq does, where the driver's own reading is unsafe.

use std::path::Path;

use sqlx::postgres::{PgConnectOptions, PgSslMode};
use url::Url;

const ROOT: [&str; 3] = ["sslrootcert", "ssl-root-cert", "ssl-ca"];
/// The driver would log any other parameter with its value, which may be a secret.
const KNOWN: &str = "sslmode ssl-mode sslcert ssl-cert sslkey ssl-key statement-cache-capacity host hostaddr port \
    dbname user password application_name options";

pub fn parse(url: &str) -> anyhow::Result<PgConnectOptions> {
    let mut url = Url::parse(url)?;
    let is_known = |name: &str| {
        ROOT.contains(&name) || KNOWN.split(' ').any(|known| known == name) || name.starts_with("options[")
    };
    let (known, unknown): (Vec<_>, Vec<_>) = url.query_pairs().into_owned().partition(|(name, _)| is_known(name));
    for (name, _) in unknown {
        tracing::warn!(parameter = ?name, "a parameter of DENGON_DATABASE_URL is not supported, and is ignored");
    }
    url.query_pairs_mut().clear().extend_pairs(&known);
    let options: PgConnectOptions = url.as_str().parse()?;
    let root = known.into_iter().rfind(|(name, _)| ROOT.contains(&name.as_str())).map(|(_, root)| root);
    let root = root.or_else(|| std::env::var("PGSSLROOTCERT").ok()).filter(|root| !root.is_empty());
    let options = match (root.as_deref(), options.get_ssl_mode()) {
        (None, _) | (_, PgSslMode::Disable) => options,
        // Anyone can get some certificate from a public authority, so the name in it must be checked too.
        (Some("system"), _) => options.ssl_root_cert_from_pem(Vec::new()).ssl_mode(PgSslMode::VerifyFull),
        (Some(root), PgSslMode::Require) if Path::new(root).exists() || root.contains("-----BEGIN") => {
            options.ssl_mode(PgSslMode::VerifyCa)
        }
        (Some(_), PgSslMode::VerifyCa | PgSslMode::VerifyFull) => options,
        (Some(_), _) => {
            tracing::warn!(
                "the database's certificate is not checked: that needs sslmode=verify-full and an sslrootcert that exists"
            );
            options
        }
    };
    // The driver always adds the system's authorities to `sslrootcert`.
    if matches!(options.get_ssl_mode(), PgSslMode::VerifyCa) {
        tracing::warn!("any certificate from a public authority passes for the database's: set sslmode=verify-full");
    }
    Ok(options)
}
