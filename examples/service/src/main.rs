//! Scores credit applications over HTTP. The build fails if the model is not good enough.
//!
//! ```sh
//! cargo run
//! curl localhost:3000/score --json '{"checking_status": "<0", "duration": 48, "credit_amount": 9000}'
//! ```

use axum::{Json, Router, routing::post};
use serde_json::{Value, json};

dtree::dtree!(
    file = "../../data/credit_g.csv",
    name = credit,
    algo = "boost",
    positive = "bad",
    threshold = { recall: 0.7 },
    min_score = { auc: 0.75, precision: 0.45 },
    optional = true,
    serde = true,
);

const REASONS: usize = 3;

async fn score(Json(application): Json<credit::Features>) -> Json<Value> {
    let parts = credit::contributions(&application).ranked();
    let reasons = parts.iter().filter(|part| part.1 > 0.0).take(REASONS).map(|part| part.0);
    Json(json!({
        "answer": credit::predict(&application),
        "risk": credit::predict_proba(&application)[credit::Class::Bad as usize],
        "reasons": reasons.collect::<Value>(),
    }))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:3000").await?;
    println!(
        "listening on {}, with {} {:.3}",
        listener.local_addr()?,
        credit::INFO.metric,
        credit::INFO.score
    );
    axum::serve(listener, Router::new().route("/score", post(score))).await
}

#[tokio::test]
async fn a_long_loan_on_an_overdrawn_account_is_a_bad_risk() {
    let request = json!({"checking_status": "<0", "duration": 48, "credit_amount": 9000, "id": 7});
    let Json(reply) = score(Json(serde_json::from_value(request).unwrap())).await;
    assert!(reply["answer"] == "bad" && reply["risk"].as_f64() > Some(0.5), "{reply}");
    assert!(reply["reasons"].as_array().unwrap().contains(&"duration".into()), "{reply}");
}
