fn cleaned(text: &str) -> String {
    let mut text = text.to_owned();
    super::redact(&mut text);
    text
}

#[test]
fn a_credential_goes_and_the_rest_stays() {
    for (text, secret) in [
        ("proxyconnect http://svc:X@proxy.example.com:3128: refused", "hunter2"),
        ("proxyconnect http://svc:X@proxy.example.com: refused", "p@ss:w0rd!"),
        ("proxyconnect http://me%40corp:X@proxy.example.com: refused", "a/b+c"),
        ("clone https://X@git.example.com/a", "glpat-123"),
        ("invalid proxy \"svc:X@proxy.example.com:3128\"", "hunter2"),
        ("Get \"https://b.example.com/x?X-Amz-Credential=X&X-Amz-Signature=X&part=1\": EOF", "a%2Fb"),
        (r"https://b.example.com/x?sv=1\u0026sig=X\u0026se=2", "abc%3D"),
        ("AccountKey=X; --password='X', client_secret=X.", "a/b=="),
        (r#"body {\"access_token\": \"X\", "auth":"X"}"#, "a b"),
        ("with Authorization: Bearer X: refused", "opaque"),
        ("map[Authorization:[Basic X]]", "dXNlcjpwdw=="),
        ("sent bearer X.", "abc123"),
        ("bad config: password: X\nuser: admin", "correct horse"),
        ("user: admin\n  password: X", "letmein"),
        ("cannot log in with password: X (retrying)", "hunter2"),
        ("[default]\naws_secret_access_key = X", "a/b+c"),
        ("{User:admin Password:X}", "a&b"),
        ("&Config{Token:\"X\", Host:\"a\"}", "a\\\"b c"),
        ("map[auths:map[quay.io:map[auth:X email:a@example.com]]]", "dXNlcjpwdw=="),
        ("auths:\n  quay.io:\n    auth: X\n    email: a@example.com", "YWJjOmRlZg"),
        ("data: map[.dockerconfigjson:[X]]", "123 34 97"),
        ("key:\n  client-key-data: |\n    X\nnext: 1", "abc\n    def"),
        ("skopeo inspect --creds X docker://a; run --token X --debug", "admin:hunter2"),
        ("DB_PASS=X secret=X", "hunter2"),
        ("password=\"X\" again", "ab&cd ef"),
        ("parse \"http://admin:X@proxy:3128\": invalid port \":X\" after host", "hunter2"),
        ("image=\"robot:X@mirror.example.com/ocp/release@sha256:0123\"", "hunter2"),
        ("robot:X@mirror.example.com/ocp/release:4.20", "a/b"),
        ("token X expired", "sha256~a-B_c"),
        ("token X expired", "eyJhbGciOi.eyJzdWIi.c2ln"),
        ("-----BEGIN RSA PRIVATE KEY-----X-----END", "\nMIIE\nabc\n"),
    ] {
        let expected = text.replace("X-Amz", "x-amz").replace('X', "REDACTED");
        assert_eq!(cleaned(&text.replace("X-Amz", "x-amz").replace('X', secret)), expected);
        assert_eq!(cleaned(&expected), expected);
    }
}

#[test]
fn what_only_resembles_one_stays() {
    for text in [
        "pulling docker://mirror.example.com:5000/ocp/release@sha256:0123abcd: manifest unknown",
        "pulling docker://release:4.20@sha256:0123 and release:4.20@sha256:0123",
        "unable to retrieve auth token: invalid username/password: unauthorized: Please log in",
        "cannot get token: Post \"https://a.example.com\": EOF; bad credentials: 401; signature: x509: unknown authority",
        "secret=\"openshift-ingress/router-certs-default\" pullSecret: pull-secret, secret: tls --secret=a-b-name",
        "open /var/run/secrets/token: no such file; secrets \"db-password\": forbidden",
        "* cloud-credential: Degraded; quay.io/ocp/cloud-credential:v4; automountServiceAccountToken=false",
        "secretName: router-certs, tokenTTL=3600, oauth:443, mirror.example.com:5000/release@sha256:0123",
        "invalid bearer token, incorrect user name or password: secret \"pull\" not found",
        "Post \"https://hook.a.svc:443/v?timeout=10s\": taint key=value; mail admin@example.com",
        "Get \"https://api.example.com:6443/users/admin@example.com\": EOF",
    ] {
        assert_eq!(cleaned(text), text);
    }
}

#[test]
fn a_password_goes_whatever_follows_it() {
    let pieces =
        ["token", "--creds", "Bearer ", "é", "\"", "'", "\\", "[", "]", ":", "=", "|", "\n", " ", "a", "1", "@", "/"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let tail: String = (0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(!cleaned(&format!("password=hunter2{tail}")).contains("hunter2"), "{tail}");
    }
}
