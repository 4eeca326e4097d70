// Package differential tests the verdicts of the command line, of scripts and of the TUI's stage against plain
// Terraform plans, on random configurations and edits. It lies here because only the TUI may import its stage.
package differential
