//! The routes that accept work. A job is in the store before its 202 is sent.

use super::access::header_text;
use super::{Answer, Problem, Shared};
use crate::base::secrets::Redactor;
use crate::front::service::mishaps::UPLOAD;
use crate::front::service::task::{Origin, Task};
use anyhow::ensure;
use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode};
use futures_util::StreamExt;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::io::Write;
use std::sync::LazyLock;

const MAX_PENDING_JOBS: u32 = 10_000;
const MAX_PENDING_UPLOADS: usize = 100;

static REDACTOR: LazyLock<Redactor> = LazyLock::new(Redactor::from_environment);

type Accepted = (StatusCode, Json<Value>);

/// Also tells whether the job is new. A key that comes with other `content` is another request's.
async fn accept(service: &Shared, headers: &HeaderMap, content: &[u8], task: Task) -> Answer<(Accepted, bool)> {
    let key = header_text(headers, "idempotency-key").filter(|key| !key.is_empty());
    let key = key.map(|key| crate::base::files::digest(&[key.as_bytes(), content]));
    let accepted = service.write(StatusCode::TOO_MANY_REQUESTS, move |_, store| {
        ensure!(store.pending_jobs()? < MAX_PENDING_JOBS, "too many jobs are waiting; send it again later");
        store.accept_job(key.as_deref(), &task)
    });
    let (id, is_new) = accepted.await?;
    Ok(((StatusCode::ACCEPTED, Json(json!({"accepted": true, "jobId": id.to_string()}))), is_new))
}

pub async fn webhook(service: Shared, headers: HeaderMap, body: Bytes) -> Answer<Accepted> {
    let task = Task::of_webhook(&body, &REDACTOR).map_err(|error| Problem::of(StatusCode::BAD_REQUEST, &error))?;
    Ok(accept(&service, &headers, &body, task).await?.0)
}

pub async fn upload(
    service: Shared,
    headers: HeaderMap,
    Query(mut origin): Query<Origin>,
    body: Body,
) -> Answer<Accepted> {
    // As a script sends a variable that is not set.
    for given in [&mut origin.workflow, &mut origin.branch, &mut origin.commit] {
        given.take_if(|text| text.is_empty());
    }
    let received = receive(&service, &headers, origin.clone(), body).await;
    // A sender that is told to wait sends it again.
    if let Err(Problem(status, why)) = &received
        && *status != StatusCode::TOO_MANY_REQUESTS
    {
        let why = format!("The upload was refused: {why}");
        let noted = service.write(StatusCode::INTERNAL_SERVER_ERROR, move |service, store| {
            service.note_mishap(store, &origin, UPLOAD, &why);
            Ok(())
        });
        noted.await?;
    }
    received
}

async fn receive(service: &Shared, headers: &HeaderMap, origin: Origin, body: Body) -> Answer<Accepted> {
    let mut content = Sha256::new_with_prefix(json!(origin).to_string());
    origin.check().map_err(|error| Problem::of(StatusCode::BAD_REQUEST, &error))?;
    let ours = |error: std::io::Error| Problem::of(StatusCode::INTERNAL_SERVER_ERROR, &error.into());
    std::fs::create_dir_all(service.uploads()).map_err(ours)?;
    if std::fs::read_dir(service.uploads()).map_err(ours)?.count() >= MAX_PENDING_UPLOADS {
        return Err(Problem(
            StatusCode::TOO_MANY_REQUESTS,
            "too many reports are waiting; send it again later".to_owned(),
        ));
    }
    // It is deleted unless the job is accepted. A report may hold secrets, so other users cannot read it.
    let folder = crate::base::files::private_folder_in(&service.uploads()).map_err(ours)?;
    let mut file = std::fs::File::create(folder.path().join("report")).map_err(ours)?;
    let (most, mut size, mut chunks) = (service.settings.serve.max_upload_mb, 0, body.into_data_stream());
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| Problem::of(StatusCode::BAD_REQUEST, &error.into()))?;
        size += chunk.len() as u64;
        if size > u64::from(most) << 20 {
            return Err(Problem(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("the report is over {most} MiB (`serve.max_upload_mb`)"),
            ));
        }
        content.update(&chunk);
        file.write_all(&chunk).map_err(ours)?;
    }
    if size == 0 {
        return Err(Problem(StatusCode::BAD_REQUEST, "the body is empty; send the report's bytes".to_owned()));
    }
    file.sync_all().map_err(ours)?;
    let name = folder.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (accepted, is_new) = accept(service, headers, &content.finalize(), Task::Upload { file: name, origin }).await?;
    if is_new {
        _ = folder.keep();
    }
    Ok(accepted)
}
