//! Scenarios through the real `pace` program, each in a throw-away home and project.

#![cfg(unix)]

mod agent;
mod rig;
mod terminal;

mod approval;
mod authors;
mod bad_input;
mod branches;
mod caches;
mod changes;
mod checks;
mod context;
mod decisions;
mod doctor;
mod doctrines;
mod durability;
mod effort;
mod evidence;
mod features;
mod fix_records;
mod gate;
mod hard_conditions;
mod history;
mod hosts;
mod install;
mod manual;
mod memory;
mod mistakes;
mod model;
mod notes;
mod nudges;
mod old_tests;
mod ordinary_days;
mod own_files;
mod parallel;
mod person;
mod plans;
mod predecessors;
mod pull_request;
mod released;
mod report;
mod rounds;
mod shortcuts;
mod sweep;
mod tui;
mod vault;
