package crosscheck

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestMovedBlocksAreFollowed(t *testing.T) {
	move := func(from, to string) string { return "moved {\nfrom = " + from + "\nto = " + to + "\n}\n" }
	s := Setting{RootDir: rootWith(t, map[string]string{
		"main.tf": "resource \"aws_vpc\" \"new\" {}\nmodule \"m\" { source = \"./m\" }\n" +
			move("aws_vpc.first", "aws_vpc.second") + move("aws_vpc.second", "aws_vpc.new") + move("module.gone", "module.m") +
			move("aws_vpc.lost", "aws_vpc.nowhere") + move("aws_vpc.keyed[0]", "aws_vpc.new") +
			move("aws_vpc.x", "aws_vpc.y") + move("aws_vpc.y", "aws_vpc.x"),
		"m/main.tf.json": `{"resource":{"aws_vpc":{"a":{}}},"moved":[{"from":"aws_vpc.was","to":"aws_vpc.a"}]}`,
	})}
	for address, quiet := range map[string]bool{
		"aws_vpc.first": true, "module.gone.aws_vpc.a": true, "module.gone[1].aws_vpc.was": true,
		"aws_vpc.first_not": false, "module.gone.aws_vpc.b": false, "aws_vpc.lost": false, "aws_vpc.keyed": false, "aws_vpc.x": false,
	} {
		if findings := s.providers(stateOf(t, "1", resource(address, aws+".old", `{}`))); len(findings) == 0 != quiet {
			t.Errorf("%s: %v", address, findings)
		}
	}
}

func TestGitMergeReadsTheIndex(t *testing.T) {
	dir := t.TempDir()
	run := func(input string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(input), os.Stderr
		output, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(output))
	}
	run("", "init", "-q")
	merge := GitMerge(t.Context(), filepath.Join(dir, "s.tfstate"))
	if _, ours, theirs := merge(); ours != nil || theirs != nil {
		t.Errorf("with no merge: %q, %q", ours, theirs)
	}
	for _, stage := range []string{"2", "3"} {
		run("100644 "+run("side "+stage, "hash-object", "-w", "--stdin")+" "+stage+"\ts.tfstate\n", "update-index", "--index-info")
	}
	if _, ours, theirs := merge(); string(ours) != "side 2" || string(theirs) != "side 3" {
		t.Errorf("got %q, %q", ours, theirs)
	}
}
