use pace_core::plan::{NewPhase, Plan, Template, render};

use super::summary;

#[test]
fn a_new_plan() {
    let endpoint = NewPhase {
        title: "Endpoint".into(),
        tasks: vec!["Accept uploads".into()],
        files: vec!["src/api/**".into()],
        verify: Some("test `id -u` != 0".into()),
        ..NewPhase::default()
    };
    let badge = NewPhase {
        title: "Fix [pending] badge ✅".into(),
        depends_on: vec!["1".into()],
        ..NewPhase::default()
    };
    insta::assert_snapshot!(render(Template::Default, "头像上传", Some("Users can\nupload."), &[endpoint, badge]), @r"
    # Task Plan: 头像上传

    ## Goal
    Users can upload.

    ## Next Step
    Accept uploads

    ## Current Phase
    Phase 1

    ## Phases

    ### Phase 1: Endpoint
    - [ ] Accept uploads
    - **Status:** pending
    - **Files:** `src/api/**`
    - **Verify:** `` test `id -u` != 0 ``

    ### Phase 2: “Fix [pending] badge ✅”
    - **Status:** pending
    - **Depends on:** 1
    ");
}

#[test]
fn each_template_has_its_own_pending_phases_and_findings() {
    for (template, phases, section) in [
        (Template::Default, "1=p 2=p 3=p 4=p 5=p", None),
        (Template::Analytics, "1=p 2=p 3=p 4=p", Some("## Data Sources")),
    ] {
        let plan = Plan::parse(&render(template, "T", None, &[]));
        assert_eq!((&*summary(&plan), plan.all_tasks().count(), &plan.goal), (phases, 0, &None));
        assert_eq!(template.findings().and_then(|text| text.lines().nth(2)), section);
    }
}
