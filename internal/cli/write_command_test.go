package cli

import (
	"strings"
	"testing"
)

func TestTheRecordedCommandKeepsDecisionsAndNoSecret(t *testing.T) {
	for line, want := range map[string]string{
		"repair --choose git-conflict=theirs --var password=hunter2": "tfsurgeon repair --choose=git-conflict=theirs --var=password=...",
		"merge s3://key:hunter2@bucket/app --keep t.a=ours":          "tfsurgeon merge s3://bucket/app --keep=t.a=ours",
		"upgrade --provider t=acme/t":                                "tfsurgeon upgrade --provider=t=acme/t",
		"adopt t.a 1 --set token=hunter2":                            "tfsurgeon adopt t.a ... --set=token=...",
	} {
		cmd, args, err := Tree().Find(strings.Fields(line))
		if err == nil {
			err = cmd.ParseFlags(args)
		}
		if err != nil {
			t.Fatal(err)
		}
		if got := new(factory).commandLine(cmd); got != want {
			t.Errorf("%s is recorded as %s", line, got)
		}
	}
}
