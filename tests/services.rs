//! A caller that reads JSON requests keeps compiling while its data changes.

mod support;

use support::{Package, dtree, printed};

const CALLER: &str = r##"#![deny(warnings, clippy::pedantic)]
#![forbid(unsafe_code)]
dtree::dtree!(file = ["a.csv", "b.csv"], schema = "first.json", name = churn, serde = true);
dtree::dtree!(file = "a.csv", name = loose, optional = true, serde = true, types = { seats: category });
dtree::dtree!(file = "a.csv", name = floats, features = [age], types = f32, serde = true);
use churn::{Features, Plan, Source};

fn main() {
    let row = Features { age: 20, plan: Plan::Tin, source: Some(Source::Web), seats: 1 };
    let text = r#"{"age":20,"Plan":"tin","source":"web","seats":1}"#;
    assert_eq!(serde_json::to_string(&row).unwrap(), text);
    let read = |text: &str| serde_json::from_str::<Features>(text).map_err(|error| error.to_string());
    assert_eq!(read(&text.replace('{', r#"{"extra":[1],"#)), Ok(row));
    assert_eq!(read(&text.replace("web", "fax")), Ok(Features { source: None, ..row }));
    assert!(read(&text.replace("tin", "lead")).unwrap_err().contains(r#"expected one of "gold", "tin""#));
    assert!(read("{}").unwrap_err().contains("missing field `age`"));

    let loose: loose::Features = serde_json::from_str(r#"{"Plan":"lead","source":null,"seats":1}"#).unwrap();
    assert_eq!(loose, loose::Features { age: None, plan: None, source: None, seats: Some(loose::Seats::N1) });
    let floats: floats::Features = serde_json::from_str(r#"{"age":null}"#).unwrap();
    assert!(serde_json::to_string(&floats).unwrap().contains("null"));
    print!("{}", serde_json::to_string(&churn::predict(&row)).unwrap());
}"##;

#[test]
fn a_caller_compiles_while_the_data_gains_and_loses_gaps_and_labels() {
    let package =
        Package::new("service", "[dependencies]\ndtree-ml = { {dtree} }\nserde_json = \"1\"");
    let write = |name, rows: &str| package.write(name, format!("age,Plan,source,seats,y\n{rows}"));
    package.write("src/main.rs", CALLER);
    write("a.csv", "20,tin,web,1,stay\n30,gold,,2,go\n30,gold,shop,1,go\n");
    printed(
        dtree()
            .args(["train", "a.csv", "--out", "first.json"])
            .current_dir(&package.0)
            .output()
            .unwrap(),
    );
    write("b.csv", "40,gold,web,2,go\n");
    assert_eq!(package.cargo("run"), "\"stay\"");
    write("a.csv", "20,gold,shop,1,away\n,brass,shop,2,go\n");
    write("b.csv", "40,,shop,2,go\n20,gold,shop,1,away\n");
    assert!(["\"away\"", "\"go\""].contains(&package.cargo("run").as_str()));
}
