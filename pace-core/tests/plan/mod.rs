mod corpus;
mod dialects;
mod edits;
mod import;
mod properties;
mod reading;
mod writing;

use pace_core::plan::{Plan, Status};

/// Each phase as `id=status`, with the status as its first letter.
fn summary(plan: &Plan) -> String {
    let phases = plan.phases.iter().map(|phase| format!("{}={}", phase.id, &phase.status.as_str()[..1]));
    phases.collect::<Vec<_>>().join(" ")
}

const STATUSES: [Status; 5] =
    [Status::Pending, Status::InProgress, Status::Complete, Status::Blocked, Status::Skipped];

/// A plan in each form, with phase 1 ("Mix") complete and phase 2 ("Bake") pending.
const FORMS: &[&str] = &[
    "# Task Plan: Bread\n\n### Phase 1: Mix\n- [x] Stir\n- **Status:** complete\n\n### Phase 2: Bake\n- [ ] Heat\n- **Status:** pending\n\n## Notes\n",
    "## Phase 1 — Mix\n\n**Status**: ✅ Done\n\n## Phase 2 — Bake\n\n**Status**: ⏳ Not started\n",
    "### Phase 1: Mix [complete]\n### Phase 2: Bake [pending]\n",
    "### Phase 1: Mix - `complete`\n### Phase 2: Bake - `pending`",
    "### Phase 1: Mix (Completed)\n### Phase 2: Bake (Not Started)\n",
    "### Phase 1: Mix — COMPLETE\n### Phase 2: Bake — PENDING\n",
    "### Phase 1: Mix ✅\n### Phase 2: Bake ☐\n",
    "# ✅ Phase 1: Mix\n# ⬜ Phase 2: Bake\n",
    "## Phase 1: Mix\n- [x] Stir\n\n## Phase 2: Bake\nIn the oven.\n* [ ] Heat\n",
    "## Phases\n- [x] Phase 1: Mix\n- [ ] Phase 2: Bake\n  - [ ] Heat\n",
    "## Phases\n- [x] **Phase 1: Mix**\n- [ ] **Phase 2:** Bake\n",
    "## Phases\n- [x] Mix\n- [ ] Bake\n",
    "## Phases\n- `[x]` Mix\n- `[ ]` Bake\n",
    "## Phase 1: Mix\n- \\[x\\] Stir\n## Phase 2: Bake\n- **[ ]** Heat\n",
    "## Phase 1: Mix\n-[x] Stir\n## Phase 2: Bake\n-[ ] Heat\n",
    "## Phases\n1. Complete: Mix\n2. Pending - Bake\n",
    "## Phase 1: Mix\n**Complete**\n\n## Phase 2: Bake\nNot started.\n",
    "## Phase 1: Mix\n**Status** done\n## Phase 2: Bake\n- Status - pending\n",
    "## Phase 1: Mix\n`status: done`\n## Phase 2: Bake\n- **状态 (Status):** pending\n",
    "### 阶段 1：Mix 已完成\n### 阶段 2：Bake 未开始\n",
    "## Progress\n1. [complete] Mix\n2. [pending] Bake\n",
    "## Steps\n1. Mix — done\n2. Bake — todo\n",
    "## Phases\n1. **Mix**\n   - Status: complete\n2. **Bake**\n   - Status: pending\n",
    "| Phase | Name | Status |\n|---|---|---|\n| 1 | Mix | done |\n| 2 | Bake | pending |\n",
    "## Phases\nName | Status\n--- | ---\nMix | ✅\nBake | ⏳\n",
    "| Phase | Status |\n|---|---|\n| Phase 1 | done |\n| Phase 2 | todo |\n\n## Phase 1: Mix\n## Phase 2: Bake\nStatus: pending\n",
    "## Phases\n### Mix\n- [x] Stir\n### Bake\n- [ ] Heat\n",
    "# Bread\n## Context\n## Mix\nStatus: done\n## Bake\nStatus: pending\n",
    "# Bread\n## 1. Mix ✅\n## 2. Bake ⏳\n## Oven\n",
    "### Task 1: Mix\n- Status: complete\n### Task 2: Bake\n- Status: pending\n",
    "## Wave 1\n#### Phase 1: Mix\nStatus: complete\n## Wave 2\n#### Phase 2: Bake\nStatus: pending\n",
    "**Phase 1: Mix**\n- [x] Stir\n\n**Phase 2: Bake**\n- [ ] Heat\n",
    "Phase 1: Mix\n============\nStatus: complete\n\nPhase 2: Bake\n=============\nStatus: pending\n---\n",
    "<details>\n### Phase 1: Mix\n- **Status:** complete\n</details>\n### Phase 2: Bake\n> **Owner:** QA | **Status:** pending\n",
    "### 阶段 1：Mix\n- **状态：** 已完成\n### 阶段 2：Bake\n- **状态：** 待开始\n",
    "### 第一阶段：Mix（已完成）\n### 第二阶段：Bake（未开始）\n",
    "### 階段 1：Mix\n- **狀態：** complete\n### 階段 2：Bake\n- **狀態：** pending\n",
    "### フェーズ１: Mix\n- **ステータス:** 完了\n### フェーズ２: Bake\n- **ステータス:** 未着手\n",
    "### 1단계: Mix\n- **상태:** 완료\n### 2단계: Bake\n- **상태:** 대기\n",
    "### Fase 1: Mix\n- **Estado:** completada\n### Fase 2: Bake\n- **Estado:** pendiente\n",
    "### Etapa 1 - Mix (Concluída)\n### Etapa 2 - Bake (Pendente)\n",
    "### Étape 1 : Mix\n**Statut :** Terminé\n### Étape 2 : Bake\n**Statut :** À faire\n",
    "### Phase 1: Mix - ✅ Fertig\n### Phase 2: Bake - 📋 Geplant\n",
    "### Этап 1. Mix\n**Статус:** Завершён\n### Этап 2. Bake\n**Статус:** Не начат\n",
    "### المرحلة 1: Mix\n- **الحالة:** مكتملة\n### المرحلة الثانية: Bake\n- **الحالة:** pending\n",
];
