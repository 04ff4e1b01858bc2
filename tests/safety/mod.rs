//! Stopping harm before it is delivered, and dealing with it afterwards.

mod content_rules;
mod evidence;
mod inbox_blocks;
mod refusals;
mod removal;
mod reports;
mod send_check;
mod suspension;
