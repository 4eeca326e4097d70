package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
)

// reference is docs/commands.md. It gives the flags that commands share only once.
func reference(root *cobra.Command) string {
	writeFlags := writeOptions(root)
	blocks := []string{
		"# Commands", "<!-- Generated from the commands' help by `make docs`. Do not edit. -->",
		description(root, escapeGitHub), index(root),
		"## Global flags", optionTable(ownOptions(root)),
		"## Write flags", optionTable(writeFlags),
	}
	for _, cmd := range below(root) {
		blocks = append(blocks, section(cmd, writeFlags)...)
	}
	blocks = append(blocks, "## Findings of doctor", findingTable())
	return strings.Join(blocks, "\n\n") + "\n"
}

func findingTable() string {
	table := "| Code | Meaning |\n|---|---|"
	for _, code := range doctor.Codes() {
		table += fmt.Sprintf("\n| `%s` | %s |", code, escapeGitHub(code.Meaning()))
	}
	return table
}

// writeOptions are the write flags, as an ordinary writing command words them.
func writeOptions(root *cobra.Command) []option {
	rm, _, _ := root.Find([]string{"rm"})
	return slices.DeleteFunc(ownOptions(rm), func(o option) bool {
		return !slices.Contains([]string{"dry-run", "yes", "lock-timeout", "verify", "refresh", "allow-unverified", "allow-output-changes", "reuse-source", "record"}, o.name)
	})
}

func index(root *cobra.Command) string {
	var tables []string
	for _, group := range append(slices.Clone(root.Groups()), &cobra.Group{Title: "Other"}) {
		table := "| " + strings.TrimSuffix(group.Title, ":") + " | |\n|---|---|"
		for _, cmd := range below(root) {
			if cmd.Parent() == root && cmd.GroupID == group.ID {
				table += fmt.Sprintf("\n| [`%s`](#%[1]s) | %s |", cmd.Name(), escapeGitHub(cmd.Short))
			}
		}
		tables = append(tables, table)
	}
	return strings.Join(tables, "\n\n")
}

func section(cmd *cobra.Command, writeFlags []option) []string {
	blocks := []string{
		"## " + strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" "),
		"`" + synopsis(cmd) + "`", description(cmd, escapeGitHub),
	}
	if cmd.Example != "" {
		blocks = append(blocks, codeBlock("sh", cmd.Example))
	}
	if len(cmd.Aliases) > 0 {
		blocks = append(blocks, "Also spelled `"+strings.Join(cmd.Aliases, "`, `")+"`.")
	}
	all := ownOptions(cmd)
	special := slices.DeleteFunc(slices.Clone(all), func(o option) bool { return slices.Contains(writeFlags, o) })
	if len(special) > 0 {
		blocks = append(blocks, optionTable(special))
	}
	if len(special) < len(all) {
		blocks = append(blocks, takesWriteFlags(cmd, writeFlags))
	}
	return blocks
}

func takesWriteFlags(cmd *cobra.Command, writeFlags []option) string {
	var lacking []string
	for _, o := range writeFlags {
		if flag := cmd.Flag(o.name); flag == nil || flag.Hidden {
			lacking = append(lacking, "`--"+o.name+"`")
		}
	}
	sentence := "Takes the [write flags](#write-flags)"
	if len(lacking) > 0 {
		sentence += ", except " + strings.Join(lacking, ", ")
	}
	return sentence + "."
}

func optionTable(options []option) string {
	table := "| Flag | |\n|---|---|"
	for _, o := range options {
		table += fmt.Sprintf("\n| `%s` | %s |", strings.ReplaceAll(o.spelling, "|", `\|`), escapeGitHub(o.usage))
	}
	return table
}

// escapeGitHub also keeps a pair of dollar signs from becoming a formula.
func escapeGitHub(text string) string { return strings.ReplaceAll(escape(text), "$", `\$`) }
