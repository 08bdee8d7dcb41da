//! TLS, the bearer token, and clients that misbehave.

use crate::support::exporter::{Exporter, run};
use crate::support::http::{agent, issue_certificate, outcome};
use crate::support::process::within;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

#[test]
fn the_certificate_and_the_token_are_reloaded_and_probes_stay_open() {
    let folder = tempfile::tempdir().unwrap();
    let [certificate, key, token] =
        ["tls.crt", "tls.key", "token"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    let first_ca = issue_certificate(folder.path());
    std::fs::write(&token, "first\n").unwrap();
    let exporter = Exporter::start([
        "demo",
        "--tls-cert-file",
        &certificate,
        "--tls-key-file",
        &key,
        "--bearer-token-file",
        &token,
    ]);
    let get = |ca: &str, path: &str, token: &str| {
        outcome(
            agent(Some(ca))
                .get(format!("{}{path}", exporter.url))
                .header("Authorization", format!("Bearer {token}"))
                .call(),
        )
        .0
    };
    for path in ["/metrics", "/", "/api/v1/status"] {
        assert_eq!(
            ["first", "firs", "first1", ""].map(|token| get(&first_ca, path, token)),
            [200, 401, 401, 401],
            "{path}"
        );
    }
    assert_eq!(["/healthz", "/readyz"].map(|path| get(&first_ca, path, "")), [200, 200]);

    std::fs::write(&key, "half written").unwrap();
    within(30, "a broken key is reported", || {
        get(&first_ca, "/healthz", "") == 200 && exporter.process.log().contains("keeping the previous")
    });
    let second_ca = issue_certificate(folder.path());
    std::fs::write(&token, "second").unwrap();
    within(30, "both are rotated", || get(&second_ca, "/metrics", "second") == 200);
    assert_eq!([get(&first_ca, "/healthz", ""), get(&second_ca, "/metrics", "first")], [0, 401]);

    std::fs::write(&token, "\n").unwrap();
    run(["demo", "--listen", "127.0.0.1:0", "--bearer-token-file", &token], "").fails_with(1, &[&token, "empty"]);
    run(["demo", "--listen", "127.0.0.1:0", "--tls-cert-file", &key, "--tls-key-file", &key], "")
        .fails_with(1, &[&key, "no certificate"]);
}

#[test]
fn slow_idle_and_oversized_requests_cannot_starve_a_scrape() {
    let exporter = Exporter::start(["demo"]);
    let connect = |opening: &str| {
        let mut stream = TcpStream::connect(exporter.address()).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        // The server may hang up before it has all of an oversized request.
        let _ = stream.write_all(opening.as_bytes());
        stream
    };
    let openings =
        ["", "GET /metrics HTTP/1.1\r\nX-Slow: ", "POST /metrics HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n"];
    let mut hogs: Vec<_> = (0..450).map(|index| connect(openings[index % 3])).collect();
    assert_eq!(exporter.get("/metrics").0, 200);

    hogs.push(connect(&format!("GET /metrics HTTP/1.1\r\nX-Large: {}\r\n\r\n", "x".repeat(64 << 10))));
    for mut stream in hogs {
        let mut answer = String::new();
        let closed = stream
            .read_to_string(&mut answer)
            .map_or_else(|error| error.kind() == std::io::ErrorKind::ConnectionReset, |_| true);
        assert!(closed && !answer.contains("200 OK"), "{answer}");
    }
}

/// In a network of its own, where every address is a loopback one.
#[test]
fn a_bare_port_means_both_families_even_where_the_system_default_does_not() {
    use crate::support::process::{command, not_run, succeed};
    need!("unshare", "ip", "curl");
    let isolated = |script: &str| {
        let mut unshare = command("unshare");
        unshare.args(["-rn", "sh", "-ec", &format!("ip link set lo up; {script}"), crate::support::exporter::BINARY]);
        unshare
    };
    if !isolated("").status().unwrap().success() {
        return not_run("this machine does not allow a network namespace");
    }
    for (setting, hosts) in [("bindv6only", "127.0.0.1 [::1]"), ("conf/all/disable_ipv6", "127.0.0.1")] {
        let script = format!(
            r#"echo 1 > /proc/sys/net/ipv6/{setting}; "$0" demo --listen :10187 > /dev/null 2>&1 & trap "kill $!" EXIT
               set -f; for host in {hosts}; do curl -gsS --noproxy '*' --retry 9 --retry-connrefused "http://$host:10187/healthz"; done"#
        );
        assert_eq!(succeed(&mut isolated(&script)), "ok\n".repeat(hosts.split(' ').count()), "{setting}");
    }
}
