//! The async runtime.

/// One thread is plenty, and keeps memory small on machines with many cores.
pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A name lookup that hangs must not delay the exit.
    runtime.shutdown_background();
    outcome
}
