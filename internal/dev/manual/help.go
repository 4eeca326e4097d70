package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// below lists the commands under cmd, each before its own. One entry is enough for completion's shells.
func below(cmd *cobra.Command) (all []*cobra.Command) {
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() && cmd.Name() != "completion" {
			all = append(append(all, sub), below(sub)...)
		}
	}
	return all
}

func dashed(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

func synopsis(cmd *cobra.Command) string {
	if cmd.Runnable() && cmd.HasParent() {
		return strings.TrimSuffix(cmd.UseLine(), " [flags]")
	}
	if !cmd.HasParent() {
		return cmd.Name() + " COMMAND"
	}
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return cmd.CommandPath() + " {" + strings.Join(names, " | ") + "}"
}

// option is a flag as help shows it.
type option struct{ name, spelling, usage string }

// ownOptions are those that cmd does not inherit.
func ownOptions(cmd *cobra.Command) (options []option) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			options = append(options, newOption(flag))
		}
	})
	return options
}

func newOption(flag *pflag.Flag) option {
	value, usage := pflag.UnquoteUsage(flag)
	spelling := "--" + flag.Name
	if flag.Shorthand != "" {
		spelling = "-" + flag.Shorthand + ", " + spelling
	}
	switch {
	case value != "" && flag.NoOptDefVal != "":
		spelling += "[=" + value + "]"
	case value != "":
		spelling += " " + value
	}
	if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, flag.DefValue) {
		usage += " (default " + flag.DefValue + ")"
	}
	return option{flag.Name, spelling, usage}
}

var (
	markup        = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&#]")
	indentedLines = regexp.MustCompile(`(?m)(^[ \t]+\S.*\n?)+`)
)

// escape keeps help text from being read as Markdown.
func escape(text string) string { return markup.ReplaceAllString(text, `\$0`) }

// description is cmd's help as Markdown, in which indented lines keep their layout.
func description(cmd *cobra.Command, escape func(string) string) string {
	text := cmp.Or(cmd.Long, cmd.Short+".")
	var blocks []string
	addProse := func(prose string) {
		prose = strings.TrimSpace(prose)
		if prose != "" {
			blocks = append(blocks, escape(prose))
		}
	}
	done := 0
	for _, span := range indentedLines.FindAllStringIndex(text, -1) {
		addProse(text[done:span[0]])
		blocks = append(blocks, codeBlock("", text[span[0]:span[1]]))
		done = span[1]
	}
	addProse(text[done:])
	return strings.Join(blocks, "\n\n")
}

func codeBlock(language, text string) string {
	block := "```" + language + "\n"
	for line := range strings.Lines(strings.TrimRight(text, "\n")) {
		block += strings.TrimPrefix(line, "  ")
	}
	return block + "\n```"
}
