//! Which servers a PostgreSQL URL trusts. A stand-in on loopback does the handshake and nothing more.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::NamedTempFile;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;

use crate::support::*;

struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    file: NamedTempFile,
}

impl Authority {
    fn new(name: &str) -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, name);
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, issuer.pem()).unwrap();
        Self { issuer, file }
    }

    fn path(&self) -> &str {
        self.file.path().to_str().unwrap()
    }

    fn server_named(&self, name: &str) -> TlsAcceptor {
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &self.issuer).unwrap();
        let config =
            ServerConfig::builder_with_provider(tokio_rustls::rustls::crypto::aws_lc_rs::default_provider().into())
                .with_safe_default_protocol_versions()
                .unwrap()
                .with_no_client_auth();
        Arc::new(config.with_single_cert(vec![certificate.into()], key.serialize_der().try_into().unwrap()).unwrap())
            .into()
    }
}

/// Whether dengon goes on to sign in, and what it logs.
async fn trusts(server: TlsAcceptor, parameters: &str, settings: &[(&str, &str)]) -> (bool, String) {
    let (listener, mut sandbox) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Sandbox::create().await);
    sandbox.set("DENGON_DATABASE_URL", &format!("postgres://me@{}/db?{parameters}", listener.local_addr().unwrap()));
    settings.iter().for_each(|(name, value)| sandbox.set(name, value));
    let signs_in = async {
        let (mut socket, _) = listener.accept().await.unwrap();
        // The request for TLS.
        socket.read_u64().await.unwrap();
        socket.write_all(b"S").await.unwrap();
        let Ok(mut secured) = server.accept(socket).await else { return false };
        secured.read_u8().await.is_ok()
    };
    tokio::join!(signs_in, sandbox.refusal())
}

#[tokio::test]
async fn a_root_certificate_is_checked_and_the_limit_of_that_is_said() {
    let [ours, public, other] = ["Ours", "Public", "Other"].map(Authority::new);
    let (required, system) = (format!("sslmode=require&sslrootcert={}", ours.path()), ("SSL_CERT_FILE", public.path()));
    let cases = [
        ("sslmode=require", &other, "elsewhere", true),
        (&required, &ours, "elsewhere", true),
        (&required, &other, "127.0.0.1", false),
        ("sslrootcert=system", &public, "127.0.0.1", true),
        ("sslrootcert=system&sslmode=verify-full", &public, "127.0.0.1", true),
        ("sslrootcert=system", &public, "elsewhere", false),
        ("sslrootcert=system&sslmode=require", &other, "127.0.0.1", false),
    ];
    for (parameters, signer, name, expected) in cases {
        let (trusted, log) = trusts(signer.server_named(name), parameters, &[system]).await;
        assert_eq!(trusted, expected, "{parameters}, for {name}: {log}");
    }
    // libpq refuses this one.
    let (trusted, log) = trusts(public.server_named("elsewhere"), &required, &[system]).await;
    assert!(!trusted || log.contains("set sslmode=verify-full"), "{log}");
    let by_variable = [system, ("PGSSLMODE", "require"), ("PGSSLROOTCERT", ours.path())];
    assert!(!trusts(other.server_named("127.0.0.1"), "", &by_variable).await.0);
}

#[tokio::test]
async fn no_value_of_the_url_reaches_the_log() {
    let parameters = "sslpassword=hunter2&password=hunter2&oauth_client_secret=hunter2";
    let (_, log) = trusts(Authority::new("Ours").server_named("db"), parameters, &[]).await;
    assert!(log.contains("sslpassword") && !log.contains("hunter2"), "{log}");
}
