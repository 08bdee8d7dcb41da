//! Accepts connections so that slow, idle or oversized requests cannot starve a scrape. `axum::serve` sets no limits.

use super::secrets::Tls;
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use socket2::SockRef;
use std::collections::VecDeque;
use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;

/// At the limit the oldest connection goes, so that a new one always gets in.
const MOST_CONNECTIONS: usize = 256;
/// For the TLS handshake, for each request's headers, and between requests.
const PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_CONNECTION: Duration = Duration::from_secs(30);
/// No route reads a body.
const LARGEST_HEAD: usize = 16 << 10;

pub struct Listener {
    socket: TcpListener,
    tls: Option<Tls>,
}

impl Listener {
    /// `[::]` is every address of both families, or of IPv4 on a machine that has no IPv6.
    pub async fn bind(address: SocketAddr, tls: Option<Tls>) -> io::Result<Self> {
        let socket = match (address.ip() == Ipv6Addr::UNSPECIFIED).then(|| bind_both_families(address)) {
            None => TcpListener::bind(address).await?,
            Some(Err(error)) if error.kind() != io::ErrorKind::AddrInUse => {
                TcpListener::bind((Ipv4Addr::UNSPECIFIED, address.port())).await?
            }
            Some(socket) => socket?,
        };
        Ok(Self { socket, tls })
    }

    pub fn url(&self) -> io::Result<String> {
        Ok(format!("{}://{}/", if self.tls.is_some() { "https" } else { "http" }, self.socket.local_addr()?))
    }

    pub async fn serve(self, routes: Router) -> Infallible {
        let mut tasks = JoinSet::new();
        let mut open: VecDeque<AbortHandle> = VecDeque::new();
        loop {
            let accepted = self.socket.accept().await;
            while tasks.try_join_next().is_some() {}
            open.retain(|connection| !connection.is_finished());
            // A failed accept is nearly always a lack of file descriptors.
            if accepted.is_err() || open.len() >= MOST_CONNECTIONS {
                open.pop_front().inspect(AbortHandle::abort);
            }
            match accepted {
                Ok((stream, _)) => {
                    open.push_back(tasks.spawn(secure(stream, self.tls.as_ref().map(Tls::acceptor), routes.clone())))
                }
                Err(_) => tokio::time::sleep(Duration::from_millis(5)).await,
            }
            // Lets a queued request be answered before a flood of newer connections can push it out.
            tokio::task::yield_now().await;
        }
    }
}

async fn secure(stream: TcpStream, tls: Option<TlsAcceptor>, routes: Router) {
    // Failures here are the client's, and logging them would let any client fill the log.
    let _ = stream.set_nodelay(true);
    match tls {
        None => answer(stream, routes).await,
        Some(tls) => {
            if let Ok(Ok(stream)) = timeout(PATIENCE, tls.accept(stream)).await {
                answer(stream, routes).await;
            }
        }
    }
}

async fn answer(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, routes: Router) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(LARGEST_HEAD).half_close(true);
    let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes)));
    if timeout(LONGEST_CONNECTION, &mut connection).await.is_err() {
        connection.as_mut().graceful_shutdown();
        let _ = timeout(PATIENCE, connection).await;
    }
}

fn bind_both_families(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = TcpSocket::new_v6()?;
    // The default depends on the system.
    SockRef::from(&socket).set_only_v6(false)?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(1024)
}
