package tfrun

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/tfsurgeon/tfsurgeon/internal/base/scratchdir"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
)

// Launcher turns a command of one or more words, such as `direnv exec . terraform`, into
// a path for Root.Binary. Call remove when nothing more will be run.
func Launcher(command string) (path string, remove func(), err error) {
	if runtime.GOOS == "windows" {
		command = strings.ReplaceAll(command, `\`, `\\`)
	}
	words, err := shellwords.Parse(command)
	if err != nil {
		return "", nil, fmt.Errorf("cannot split it into words: %w", err)
	} else if len(words) == 0 {
		return "", nil, errors.New("it names no program")
	}
	// Terragrunt is asked about a unit in words of our own, and never runs in a scratch copy.
	name := "launch"
	if at := slices.IndexFunc(words, terragrunt.IsProgram); at >= 0 {
		name = "terragrunt"
		words = words[:at+1]
	}
	if words[0], err = exec.LookPath(words[0]); err == nil {
		words[0], err = filepath.Abs(words[0])
	}
	if err != nil || len(words) == 1 {
		return words[0], func() {}, err
	}
	// terraform-exec takes a path and no leading arguments.
	dir, err := scratchdir.Make()
	if err != nil {
		return "", nil, err
	}
	remove = func() { _ = scratchdir.Remove(dir) }
	suffix, text := launcherScript(words)
	path = filepath.Join(dir, name+suffix)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		remove()
		return "", nil, err
	}
	return path, remove, nil
}

func launcherScript(words []string) (suffix, text string) {
	if runtime.GOOS == "windows" {
		for _, word := range words {
			text += `"` + strings.NewReplacer(`"`, `""`, "%", "%%").Replace(word) + `" `
		}
		return ".cmd", "@" + text + "%*\r\n"
	}
	for _, word := range words {
		text += "'" + strings.ReplaceAll(word, "'", `'\''`) + "' "
	}
	return "", "#!/bin/sh\nexec " + text + "\"$@\"\n"
}
