//! Every word that the parser knows.
//!
//! The five status lists have one line for each language, in the same order: English, Simplified Chinese, Japanese,
//! Traditional Chinese, Korean, Spanish, Portuguese, French, German, Russian, Arabic, and then the rest. An edit writes
//! the first word of the line on which it found the old status.

use super::words::Words;

/// How many lines of the status lists hold a single language.
pub(super) const LANGUAGES: usize = 11;

pub(super) static COMPLETE: Words = Words::new(
    "complete|completed|done|finished|implemented|shipped|merged|delivered|verified|resolved|fixed|closed|passed|pass|deployed|released|landed
     已完成|完成|完成了|已完结|已实现|已交付|已验证|已通过|通过|已修复|已解决|已上线|已发布|已合并|已结束|完毕|已验收|已落地|通过验证|验证通过|验收通过|测试通过
     完了|完了済み|完了済|完了しました|済|済み|実装済み|対応済み|終了
     已完成|已實現|已實作|已驗證|已通過|完畢
     완료|완료됨|완료함|완성|완료되었습니다
     completado|completada|completo|completa|terminado|terminada|hecho|hecha|finalizado|finalizada
     concluído|concluída|concluido|concluida|feito|feita
     terminé|terminée|fait|faite|achevé|achevée|complété|complétée|fini|finie
     abgeschlossen|fertig|erledigt|fertiggestellt|umgesetzt
     завершено|завершена|завершен|завершён|выполнено|выполнена|выполнен|готово|сделано
     مكتمل|مكتملة|تم|تمت|منجز|منجزة|اكتمل|اكتملت
     completato|completata|fatto|voltooid|afgerond|ukończone|zakończone|zrobione|gotowe|tamamlandı|selesai|hoàn thành|виконано|הושלם",
);

pub(super) static IN_PROGRESS: Words = Words::new(
    "in progress|inprogress|wip|doing|started|ongoing|underway|running|active|working|in review|under review|in testing|in development|in flight|needs review|pending review|awaiting review|current|current phase|reopened
     进行中|正在进行|执行中|开发中|处理中|实施中|测试中|验证中|待验证|待验收|待测试|当前|当前阶段
     進行中|作業中|対応中|実装中|実施中|着手中|着手済み|レビュー中
     進行中|執行中|開發中|處理中|待驗證
     진행 중|진행중|작업 중|작업중
     en progreso|en curso|en proceso|en marcha
     em andamento|em progresso|em curso
     en cours
     in arbeit|in bearbeitung|läuft|laufend|begonnen
     в процессе|в работе|выполняется
     قيد التنفيذ|قيد التقدم|جاري|جارية
     in corso|bezig|w trakcie|w toku|devam ediyor|sedang berjalan|đang thực hiện|בתהליך",
);

pub(super) static PENDING: Words = Words::new(
    "pending|not started|not yet started|not yet|unstarted|todo|to do|open|planned|queued|upcoming|waiting|awaiting|incomplete|unfinished|undone|tbd|ready to start|backlog
     待开始|未开始|待办|待处理|待完成|待执行|待实施|待实现|待开发|待定|待进行|未启动|计划中|等待中|等待
     未着手|未対応|未実施|未実装|予定|待機中
     待開始|未開始|待辦|待處理|待執行
     대기|대기 중|대기중|예정|미착수|미완료|시작 전
     pendiente|por hacer|sin empezar|sin iniciar|no iniciado|no iniciada|incompleto|incompleta
     pendente|a fazer|não iniciado|não iniciada
     à faire|en attente|non commencé|non commencée|pas commencé|incomplet
     ausstehend|offen|geplant|wartend|wartet|nicht gestartet|nicht begonnen|noch nicht gestartet|noch nicht begonnen|unvollständig
     ожидает|в ожидании|не начато|не начата|не начат|запланировано
     قيد الانتظار|معلق|معلقة|لم يبدأ|لم تبدأ
     da fare|in attesa|te doen|do zrobienia|oczekuje|beklemede|belum|chưa bắt đầu|ממתין",
);

pub(super) static BLOCKED: Words = Words::new(
    "blocked|on hold|paused|stuck|stalled|failed|failing
     已阻塞|阻塞|阻塞中|被阻塞|受阻|暂停|已暂停|失败
     ブロック中|ブロック|保留|保留中|中断|失敗
     已阻塞|暫停|已暫停
     차단됨|차단|보류|막힘|실패
     bloqueado|bloqueada|en pausa
     bloqueado|pausado|pausada
     bloqué|bloquée|en pause
     blockiert|pausiert|fehlgeschlagen
     заблокировано|заблокирована|заблокирован|приостановлено
     محظور|محظورة|متوقف|متوقفة
     bloccato|geblokkeerd|zablokowane",
);

pub(super) static SKIPPED: Words = Words::new(
    "skipped|skip|deferred|postponed|cancelled|canceled|dropped|descoped|abandoned|superseded|obsolete|won't do|won't fix|wontfix|not needed|not required|not applicable|n/a|out of scope
     已跳过|跳过|已取消|取消|延后|已延后|延期|推迟|暂缓|已放弃|已废弃|不需要|不做|不适用
     スキップ|見送り|中止|対象外|不要|キャンセル
     已跳過|跳過|延後|暫緩
     건너뜀|생략|취소|취소됨|스킵|연기
     omitido|omitida|cancelado|cancelada|aplazado|aplazada|pospuesto|pospuesta|descartado|descartada
     ignorado|ignorada|pulado|pulada|adiado|adiada
     ignoré|ignorée|annulé|annulée|reporté|reportée|abandonné|abandonnée
     übersprungen|entfällt|verschoben|zurückgestellt|verworfen
     пропущено|пропущена|пропущен|отменено|отменена|отложено|отложена
     تم التخطي|تم الإلغاء|ملغى|ملغاة|مؤجل|مؤجلة
     saltato|annullato|overgeslagen|pominięte",
);

/// Words for a phase in progress that only point at it, and give way to what the phase itself shows.
pub(super) static HERE: Words = Words::new("current|currently|current phase|当前|当前阶段|當前|現在|현재");

/// What turns the status word after it into "not done".
pub(super) static NEGATION: Words = Words::new(
    "not|not yet|never|no|to be|yet to be|未|尚未|还未|還未|没|没有|沒有|还没|暂未|미|não|ainda não|sin|aún no|non|pas|pas encore
     nicht|noch nicht|не|ещё не|еще не|غير|لم|nie|niet|chưa",
);

/// What means "in part", with or without a status word after it.
pub(super) static PARTLY: Words = Words::new(
    "partial|partially|partly|mostly|almost|nearly|largely|half|not fully|not quite|部分|大部分|一半|基本|即将|一部|ほぼ|부분|일부|거의
     parcial|parcialmente|casi|quase|partiel|partiellement|presque|teilweise|fast fertig|частично|почти|جزئي|جزئيا",
);

/// What may stand before a status word and leave its meaning alone.
pub(super) static WHOLLY: Words = Words::new(
    "all|all phases|all tasks|fully|successfully|implementation|already|currently|still|全部|已全部|均|已|すべて|全て|모두|vollständig|полностью",
);

/// What takes back the "complete" before it, when it starts a clause.
pub(super) static HEDGE: Words = Words::new(
    "except|but|apart from|other than|not|pending|awaiting|waiting|blocked|in progress|needs|still need|still needs|remaining|untested|unverified|failing
     但|除了|待|尚未|未完成|未开始|进行中|仍需|还需|ただし|excepto|salvo|pero|falta|pendiente|exceto|mas|sauf|mais|außer|aber|bis auf|кроме|но|باستثناء|لكن",
);

/// What takes back the "complete" straight before it: "done when", "완료 예정".
pub(super) static CONDITION: Words = Words::new(
    "when|once|if|after|until|unless|soon|so far|ready|后|予定|안|예정|전|cuando|quando|quand|wenn|когда",
);

/// What may follow a status word in a heading, where other words would make it part of the title.
pub(super) static LINK: Words =
    Words::new("on|in|at|by|via|for|to|with|as of|since|until|user|review|approval|am|le|el|em|于");

/// What may follow "complete" in a heading to say how far it holds.
pub(super) static EXTENT: Words = Words::new("for|locally|successfully");

pub(super) static PHASE: Words = Words::new(
    "phase|stage|阶段|階段|フェーズ|フェイズ|段階|단계|페이즈|fase|etapa|étape|etape|etappe|фаза|этап|етап|المرحلة|مرحلة|faza|etap|aşama|faz|tahap|giai đoạn|שלב",
);

/// Words for a unit of work that is a phase unless it sits inside one or groups several.
pub(super) static STEP: Words = Words::new(
    "step|task|milestone|sprint|wave|part|chunk|batch|iteration|slice|track|workstream|步骤|步驟|步|任务|任務|里程碑|ステップ|タスク|작업|스텝
     paso|tarea|hito|passo|tarefa|tâche|jalon|schritt|aufgabe|meilenstein|шаг|задача|الخطوة|خطوة|المهمة|مهمة|krok",
);

/// Each line holds the words for its own number, from zero.
pub(super) static NUMBER: Words = Words::new(
    "zero
     one|first|uno|primera|primeira|première|erste|первый|первая|الأولى
     two|second|dos|segunda|deuxième|zweite|второй|вторая|الثانية
     three|third|tres|tercera|terceira|troisième|dritte|третий|третья|الثالثة
     four|fourth|cuatro|cuarta|quarta|quatrième|vierte|четвёртый|четвертый|الرابعة
     five|fifth|cinco|quinta|cinquième|fünfte|пятый|الخامسة
     six|sixth|sexta|sixième|sechste|шестой|السادسة
     seven|seventh|السابعة
     eight|eighth|الثامنة
     nine|ninth|التاسعة
     ten|tenth|العاشرة",
);

pub(super) static STATUS: Words = Words::new(
    "status|current status|overall status|phase status|plan status|task status|final status|implementation status|project status|项目状态|状态|当前状态|阶段状态|任务状态|总体状态|完成状态|执行状态|实施状态|实现状态|狀態|目前狀態
     ステータス|状態|상태|현재 상태|진행 상태|estado|estado actual|estatus|situação|statut|état|zustand|статус|состояние|الحالة|stato|durum|trạng thái|סטטוס",
);

/// Keys and column names that hold a status only when their value reads as one.
pub(super) static PROGRESS: Words =
    Words::new("state|progress|completion|进度|進度|完成情况|進捗|状況|진행률|progreso|stand");

/// Keys for the day on which work was completed. 完成时间 is as often a deadline.
pub(super) static FINISHED_ON: Words =
    Words::new("completed|completed on|completed at|finished|finished on|完成于");

pub(super) static FILES: Words = Words::new(
    "files|file|文件|涉及文件|檔案|ファイル|파일|archivos|arquivos|fichiers|dateien|файлы|الملفات",
);

pub(super) static VERIFY: Words = Words::new("verify|验证|驗證|検証|검증|verificar|vérifier|prüfen|проверка");

pub(super) static DEPENDS: Words =
    Words::new("depends on|dependencies|依赖|依賴|依存|의존|depende de|dépend de|abhängig von|зависит от");

pub(super) static GOAL: Words = Words::new(
    "goal|goals|objective|目标|任务目标|目標|目的|목표|objetivo|objectif|ziel|цель|الهدف|obiettivo|cel|doel",
);

pub(super) static NEXT_STEP: Words = Words::new(
    "next step|下一步|次のステップ|다음 단계|siguiente paso|próximo paso|próximo passo|prochaine étape|nächster schritt|следующий шаг|الخطوة التالية",
);

pub(super) static CURRENT_PHASE: Words = Words::new(
    "current phase|active phase|current stage|当前阶段|當前階段|目前階段|現在のフェーズ|현재 단계|fase actual|fase atual|phase actuelle|aktuelle phase
     текущая фаза|текущий этап|المرحلة الحالية",
);

/// What a section that lists phases starts or ends with.
pub(super) static PHASES: Words = Words::new(
    "phases|stages|phase progress|phase status|phase plan|phase list|phase overview|phase breakdown|phase tracker|阶段|各阶段|階段|各階段|フェーズ|단계
     fases|etapas|étapes|phasen|фазы|этапы|المراحل|fasi|fazy|etapy|fasen|aşamalar",
);

/// What a section that lists work, though not by the name of phases, starts or ends with.
pub(super) static WORK: Words = Words::new(
    "steps|tasks|plan|milestones|roadmap|progress|checklist|work items|步骤|步驟|任务|任務|计划|計劃|清单|进度|里程碑|手順|タスク|計画|작업|계획|작업 목록
     pasos|tareas|passos|tarefas|tâches|schritte|aufgaben|шаги|задачи|план|الخطوات|المهام",
);

/// What a section that is about the work, rather than part of it, ends with.
pub(super) static ASIDE: Words = Words::new(
    "notes|note|log|history|errors|errors encountered|issues encountered|decisions|decisions made|questions|risks|findings|results|criteria|acceptance
     definition of done|legend|known issues|limitations|caveats|considerations|references|assumptions|constraints|lessons learned|example|examples
     备注|備註|说明|注意事项|记录|記錄|日志|遇到的错误|遇到的錯誤|决策|決策|关键问题|關鍵問題|风险|标准|標準|发现|结果|图例|已知问题|メモ|備考|決定事項|基準|메모|참고|기준|결정 사항
     notas|decisiones|decisiones tomadas|errores encontrados|preguntas clave|criterios de éxito|decisões|décisions|notizen|entscheidungen|fragen|aufgetretene fehler
     заметки|решения|вопросы|ملاحظات",
);

/// The name of a section that sums phases up, and may stand among them.
pub(super) static SUMMARY: Words =
    Words::new("overall|overview|summary|总览|概览|概述|小结|まとめ|요약|resumen|resumo");

/// The name of a table's row that adds up the others.
pub(super) static TOTAL: Words = Words::new("total|totals|overall|总计|合计|總計|合計|합계|gesamt|итого");

/// What marks a section as work that this plan does not promise.
pub(super) static LATER: Words = Words::new(
    "future|backlog|out of scope|non goals|optional|nice to have|follow up|follow ups|deferred|later|ideas|未来|未來|后续|後續|可选|可選|范围外|今後|将来|향후
     futuro|futuras|opcional|optionnel|später|будущее",
);

/// Those of them that leave no doubt, wherever they stand in a heading.
pub(super) static DEFERRED: Words = Words::new("deferred|out of scope|non goals|范围外");

/// Those of them that as often name work which is still owed.
pub(super) static FOLLOW_UPS: Words = Words::new("follow up|follow ups|后续|後續");

/// The plainest words for work that is left, as a status or as the name of a list.
pub(super) static REMAINING: Words = Words::new(
    "todo|to do|in progress|pending|not started|remaining|remains|待办|待完成|进行中|未完成|未开始|剩余|pendiente|pendientes|pendente|à faire|offen|осталось",
);

/// Other names of a list whose every item is work left to do.
pub(super) static LEFT: Words = Words::new(
    "todos|to dos|todo list|still to do|still todo|left to do|what's left|what’s left|what is left|what's left to do|what’s left to do|what remains
     outstanding|unfinished|incomplete|not done|not done yet|not yet done|not yet implemented|not yet started|work in progress|wip|blocked|open tasks|open work
     work remaining|work left|still to fix|to fix|尚未完成|待实现|待处理|待修复|待解决|待开发|待实施|待辦|剩餘|残タスク|残作業|未完了|남은 작업|tareas pendientes|trabajo restante|reste à faire|offene aufgaben",
);

/// What makes a heading the name of such a list, whatever follows.
pub(super) static REST: Words = Words::new("remaining|剩余|剩餘");

/// What may end the name of such a list.
pub(super) static CHORES: Words = Words::new(
    "work|tasks|steps|items|actions|fixes|changes|bugs|问题|問題|功能|工作|任务|任務|事项|事項|步骤|项",
);

/// What says in a sentence that something has yet to be done.
pub(super) static UNDONE: Words = Words::new(
    "still need to|still needs to|still needs|still have to|still has to|still failing|still fail|still fails|still pending|still in progress|still missing|remains to be
     yet to be|not yet|not done|not finished|not started|not been started|not been done|blocked|尚未完成|尚未开始|尚未实现|还未完成|还需要|仍需",
);

/// The name of a section that suggests what to do, which is no list of phases.
pub(super) static NEXT_STEPS: Words = Words::new(
    "next steps|next|up next|next up|next action|next actions|next task|next tasks|next phase|下一步工作|下一步行动|下一阶段|下一階段|下一步计划|próximos pasos|próximos passos|prochaines étapes|nächste schritte|следующие шаги",
);

/// What a next step starts with when it goes on with work that was begun. "Implement" alone as often starts the next job.
pub(super) static BUILD: Words = Words::new(
    "finish|continue|resume|complete|fix|implement remaining|implement the remaining|implement missing|implement the missing
     继续|繼續|修复|terminar|continuar|terminer|continuer",
);

/// What makes a next step a suggestion.
pub(super) static IDEA: Words = Words::new(
    "consider|optionally|maybe|could|might|if|eventually|someday|continue monitoring|continue to monitor|继续观察|可以|考虑|建议|如果|如需",
);

pub(super) static NOTHING: Words =
    Words::new("none|nothing|no|n/a|没有|无|無|暂无|なし|없음|ninguno|nenhum|aucun|keine|нет");

/// Those of them that may go on to name what is lacking.
pub(super) static NO: Words = Words::new("no|没有|无|無|nenhum|aucun|keine");

/// What follows one when nothing is: "No work remains", "No further steps".
pub(super) static REMAIN: Words = Words::new(
    "remain|remains|remaining|left|further|more|outstanding|open|pending|known|blockers|issues|剩余|遗留|待办|阻塞|了",
);

/// What takes such a sentence back.
pub(super) static EXCEPT: Words = Words::new("except|but|only|apart from|other than|besides|但|除了|只");

/// What a title starts with to say that the file is a plan.
pub(super) static PLAN: Words = Words::new(
    "task plan|plan|task|任务计划|任務計劃|任務計畫|タスク計画|작업 계획|plan de tareas|aufgabenplan|خطة المهمة",
);

/// The sections of a plan written as prose that are not work to do.
pub(super) static BACKGROUND: Words = Words::new(
    "context|background|overview|summary|problem|motivation|goal|goals|objective|scope|architecture|design|tech stack|requirements|current state
     verification|validation|testing|test plan|files|files to modify|files to change|files to create|critical files|key files|file structure|dependencies|rollback|alternatives
     背景|概述|概要|目标|范围|验证|验证方式|关键文件|検証|배경|개요|검증|contexto|resumen|verificación|verificação|contexte|vérification|kontext|hintergrund|контекст|проверка",
);

/// What the section of such a plan that holds the steps is called.
pub(super) static CHANGES: Words = Words::new(
    "implementation|implementation details|implementation plan|implementation steps|changes|proposed changes|changes required|approach|recommended approach|solution
     实施步骤|实现步骤|实施计划|实现|实施|方案|改动|実装|구현|implementación|umsetzung|реализация",
);

/// A phase that has no number.
pub(super) static FINAL_PHASE: Words = Words::new("final phase|last phase|最终阶段|最后阶段");

pub(super) static TASK: Words = Words::new("task|任务|任務|タスク|작업|tarea|tarefa|tâche|aufgabe|задача");

pub(super) static MILESTONE: Words = Words::new("milestone|milestones|里程碑|マイルストーン");

/// What a list of tasks is called, before or in place of its subject.
pub(super) static TASK_LIST: Words = Words::new(
    "tasks|task list|implementation plan|implementation tasks|实施计划|实现计划|任务列表|任务清单|実装計画|구현 계획",
);

/// What says that the phases named after it come first.
pub(super) static NEEDS: Words =
    Words::new("depends on|depend on|requires|can start after|starts after|after|依赖");

/// What marks an entry of progress as being about the plan, wherever it stands.
pub(super) static THE_PLAN: Words = Words::new(
    "this plan|the plan|a plan|initial plan|implementation plan|execution plan|execplan|exec plan|plan drafted|plan written|plan created|drafted plan",
);

/// What an entry starts with that only prepares for the work.
pub(super) static STUDIED: Words =
    Words::new("read|reviewed|researched|inspected|explored|surveyed|studied|investigated");

/// The name of a list of what must hold for the work to be done.
pub(super) static CRITERIA: Words = Words::new(
    "acceptance criteria|acceptance|definition of done|done when|验收标准|验收条件|受け入れ条件|受け入れ基準|인수 조건|criterios de aceptación
     critérios de aceitação|critères d'acceptation|akzeptanzkriterien|критерии приемки",
);

/// The name of a section on how to check the work.
pub(super) static CHECKING: Words = Words::new(
    "verification|verify|validation|testing|test plan|tests|how to verify|how to test|验证|测试|検証|검증|verificación|verificação|vérification|проверка",
);

/// What says of files or commands that they are to be left alone.
pub(super) static LEFT_ALONE: Words = Words::new(
    "not|never|don't|don’t|no changes|no change|unchanged|untouched|reference|read only|reuse|manual|manually|optional|optionally|不要|无需|参考",
);

/// What says that a group of tasks has no work of its own.
pub(super) static ALREADY: Words =
    Words::new("already|has no|have no|are no|is no|needs no|requires no|已有|已存在");

/// What an entry of progress starts with when the work that it names goes on.
pub(super) static BEGAN: Words = Words::new("started|starting|began|begun|beginning|kicked off|working on");
