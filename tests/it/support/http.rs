//! An HTTP client, certificates, and a small server for webhooks and mocks.

use std::io::{BufRead, BufReader, Read};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

pub fn agent(ca: Option<&str>) -> ureq::Agent {
    #[allow(deprecated, reason = "the exporter uses ring, and a second provider would double the build")]
    let _ = tokio_rustls::rustls::crypto::ring::default_provider().install_default();
    let roots = RootCerts::from(ca.map(|pem| Certificate::from_pem(pem.as_bytes()).unwrap()));
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .proxy(None)
        .timeout_global(Some(Duration::from_secs(30)));
    config.tls_config(TlsConfig::builder().root_certs(roots).build()).build().into()
}

/// Status 0 is a failure to connect.
pub fn outcome(response: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> (u16, String) {
    match response {
        Ok(mut response) => (response.status().as_u16(), response.body_mut().read_to_string().unwrap_or_default()),
        Err(error) => (0, error.to_string()),
    }
}

pub fn get(url: &str) -> (u16, String) {
    outcome(agent(None).get(url).call())
}

/// Writes `tls.crt` and `tls.key` for 127.0.0.1 under a new CA, and gives that CA.
pub fn issue_certificate(folder: &Path) -> String {
    let mut authority = rcgen::CertificateParams::default();
    authority.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    authority.distinguished_name.push(rcgen::DnType::CommonName, "test CA");
    let authority = rcgen::CertifiedIssuer::self_signed(authority, rcgen::KeyPair::generate().unwrap()).unwrap();
    let key = rcgen::KeyPair::generate().unwrap();
    let certificate =
        rcgen::CertificateParams::new(["127.0.0.1".to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
    std::fs::write(folder.join("tls.crt"), certificate.pem()).unwrap();
    std::fs::write(folder.join("tls.key"), key.serialize_pem()).unwrap();
    authority.pem()
}

/// Calls `answer` with each request's target and body, on a thread of its own. Gives the base URL.
pub fn serve(answer: impl Fn(&str, &str, &mut TcpStream) + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let answer = Arc::new(answer);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let answer = Arc::clone(&answer);
            std::thread::spawn(move || {
                let mut reader = BufReader::new(&stream);
                let head: Vec<_> =
                    (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
                let length =
                    head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
                let mut body = String::new();
                reader.take(length.unwrap_or(0)).read_to_string(&mut body).unwrap();
                if let Some(target) = head.first().and_then(|line| line.split(' ').nth(1)) {
                    answer(target, &body, &mut stream);
                }
            });
        }
    });
    url
}

/// The body runs until the connection closes. A client that has gone away is no error.
pub fn respond(stream: &mut TcpStream, status: u16, headers: &str, body: &str) {
    let _ = std::io::Write::write_all(
        stream,
        format!("HTTP/1.1 {status} -\r\nConnection: close\r\n{headers}\r\n{body}").as_bytes(),
    );
}
