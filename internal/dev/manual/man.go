package main

import (
	"fmt"
	"strings"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/cobra"
)

// manPage does not use cobra's own generator, which reads help as Markdown and drops the names of flags' values.
func manPage(cmd *cobra.Command, version string) []byte {
	blocks := []string{
		fmt.Sprintf(`%% "%s" "1" "" "tfsurgeon %s" "tfsurgeon manual"`, strings.ToUpper(dashed(cmd)), version),
		"# NAME", dashed(cmd) + " - " + escape(cmd.Short),
		"# SYNOPSIS", "**" + escape(synopsis(cmd)) + "** " + escape("[flags]"),
		"# DESCRIPTION", description(cmd, escape),
	}
	if options := ownOptions(cmd); len(options) > 0 {
		blocks = append(blocks, "# OPTIONS")
		for _, o := range options {
			blocks = append(blocks, definition(escape(o.spelling), o.usage))
		}
	}
	if commands := below(cmd); len(commands) > 0 {
		blocks = append(blocks, "# COMMANDS")
		for _, sub := range commands {
			blocks = append(blocks, definition(dashed(sub)+"(1)", sub.Short))
		}
	}
	if cmd.Example != "" {
		blocks = append(blocks, "# EXAMPLES", codeBlock("", cmd.Example))
	}
	if cmd.HasParent() {
		blocks = append(blocks, "# SEE ALSO", "**tfsurgeon(1)**, for the options that every command takes and the exit codes.")
	}
	return md2man.Render([]byte(strings.Join(blocks, "\n\n") + "\n"))
}

func definition(term, meaning string) string { return "**" + term + "**\n: " + escape(meaning) }
