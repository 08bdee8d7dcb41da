//! Against etcd and kube-apiserver, or a mock for the faults that they cannot produce.

mod causes;
mod commands;
mod connection;
mod contexts;
mod faults;
mod gates;
mod history;
mod journeys;
mod mocked_faults;
mod paging;
mod preflight;
mod recording;
mod state;
mod trust;
mod upgrade;
mod wait;
