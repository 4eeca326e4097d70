package terragrunt

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// stopGrace is how long an interrupted Terragrunt has to stop what it started.
const stopGrace = 3 * time.Second

// program is the Terragrunt that is asked, and the Terraform or OpenTofu that the user named for it, if any.
type program struct {
	path, tool string
	// env is added to that of render.
	env []string
}

func findProgram(dir, named string) (program, error) {
	named = cmp.Or(named, os.Getenv("TFSURGEON_TERRAFORM"))
	p := program{path: "terragrunt", tool: named}
	if IsProgram(named) {
		p = program{path: named}
	}
	path, err := exec.LookPath(p.path)
	if err != nil {
		return p, hint.OrNameTheState(fmt.Errorf("%s is a Terragrunt unit, and only Terragrunt knows where its state is: %w. Install it", dir, err))
	}
	if p.path, err = filepath.Abs(path); err != nil {
		return p, err
	}
	// Terragrunt runs it from other directories.
	if path, err := exec.LookPath(p.tool); err == nil {
		p.tool, err = filepath.Abs(path)
		return p, err
	}
	return p, nil
}

// unwanted are the settings that would widen a run to other units, write files, hide the log, or answer yes to creating a bucket.
var unwanted = lazy.Regexp(`^(TG|TERRAGRUNT)_(ALL|GRAPH|FILTERS?(_\w+)?|RENDER_\w+|LOG_\w+|BACKEND_BOOTSTRAP|NON_INTERACTIVE|PROVIDER_CACHE|` +
	`(INPUTS_)?DEBUG|SOURCE_UPDATE|(EXPERIMENTAL_)?ENGINE|REPORT_\w+|(JSON_)?OUT_DIR|(DEPENDENCY_FETCH|FETCH_DEPENDENCY)_OUTPUT_FROM_STATE)=|^TF_INPUT=`)

// environ is our environment as Terragrunt gets it.
func environ() []string {
	return append(slices.DeleteFunc(os.Environ(), unwanted().MatchString),
		// Before 0.87, the init of a dependency creates or alters its bucket unless it is told not to.
		"TG_BACKEND_REQUIRE_BOOTSTRAP=true", "TG_DISABLE_BUCKET_UPDATE=true", "TERRAGRUNT_FAIL_ON_STATE_BUCKET_CREATION=true",
		"TG_NO_FILTERS_FILE=true", "TG_NO_TIPS=true", "TG_NO_COLOR=true", "CHECKPOINT_DISABLE=1")
}

// outcome is what one run of Terragrunt gave.
type outcome struct {
	stdout           []byte
	warnings, errors []string
	// other holds the lines that are no part of its log.
	other []string
	err   error
}

func (p program) run(ctx context.Context, dir string, env []string, command string, args ...string) outcome {
	// As a word of its own, "json" would hide a later --json.
	common := []string{command, "--working-dir=" + dir, "--log-format=json", "--log-level=warn"}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, p.path, append(common, args...)...)
	cmd.Dir = dir
	cmd.Env = env
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = stopGrace
	cmd.Cancel = func() error {
		if errors.Is(context.Cause(ctx), errCalled) {
			return cmd.Process.Kill()
		}
		return cmd.Process.Signal(os.Interrupt)
	}
	err := cmd.Run()

	result := outcome{stdout: stdout.Bytes(), err: cmp.Or(ctx.Err(), err)}
	for line := range strings.Lines(stderr.String()) {
		var entry struct{ Level, Msg string }
		switch {
		case json.Unmarshal([]byte(line), &entry) != nil:
			result.other = append(result.other, plain(strings.TrimSpace(line)))
		case entry.Level == "warn":
			result.warnings = append(result.warnings, plain(entry.Msg))
		case entry.Level == "error":
			result.errors = append(result.errors, plain(entry.Msg))
		}
	}
	return result
}

var colour = lazy.Regexp(`\x1b\[[0-9;]*m`)

// plain drops the colours of what a hook printed.
func plain(text string) string { return colour().ReplaceAllString(text, "") }

var (
	noOutputs   = lazy.Regexp(`(?m)^(?:Config |.*outputs: |\* )?(.+?) is a dependency of .+ (?:that has|but detected) no outputs`)
	unreadable  = lazy.Regexp(`^Failed to read outputs from (.+?) referenced in`)
	undecoded   = lazy.Regexp(`^(Failed to decode inputs|Errors decoding base blocks in [^\n]+?:) `)
	unknownWord = lazy.Regexp(`has no command named|flag provided but not defined|unknown command`)
)

// withoutOutputs returns the Terragrunt files of the dependencies that gave no outputs.
func (o outcome) withoutOutputs() (files []string) {
	for _, message := range slices.Concat(o.warnings, o.errors) {
		if match := noOutputs().FindStringSubmatch(message); match != nil {
			files = append(files, match[1])
		} else if match := unreadable().FindStringSubmatch(message); match != nil {
			files = append(files, match[1])
		}
	}
	return files
}

// failure explains a run that failed. It quotes no line of the user's files, which may hold a secret.
func (o outcome) failure(dir string) error {
	if errors.Is(o.err, context.Canceled) || errors.Is(o.err, context.DeadlineExceeded) {
		return fmt.Errorf("terragrunt: %w", o.err)
	}
	said := o.lastWord()
	unapplied := o.withoutOutputs()
	switch {
	case slices.ContainsFunc(o.errors, hookFailure().MatchString):
		return &hookError{dir: dir, said: said}
	case unknownWord().MatchString(said):
		return hint.OrNameTheState(fmt.Errorf("%s is a Terragrunt unit, and this Terragrunt is too old to say where its state is: it has no `render` command. "+
			"Install Terragrunt 1.0 or later", dir))
	case strings.Contains(said, "downloading source url"):
		return fmt.Errorf("the source of the Terragrunt unit %s cannot be fetched. Check its `source` and your access to it, then run `terragrunt init` there.\n%s", dir, said)
	case len(unapplied) > 0 && slices.IndexFunc(o.warnings, unreadable().MatchString) < 0 && aboutOutputs().MatchString(said):
		return hint.OrNameTheState(fmt.Errorf("the Terragrunt unit %s needs the outputs of %s, which has none yet. Apply that unit first",
			dir, filepath.Dir(unapplied[0])))
	}
	for _, warning := range o.warnings {
		if unreadable().MatchString(warning) {
			said = warning
		}
	}
	return fmt.Errorf("the Terragrunt unit %s cannot be evaluated:\n%s", dir, said)
}

var (
	aboutOutputs = lazy.Regexp(`attribute named "outputs"|detected no outputs`)
	hookFailure  = lazy.Regexp(`^Errors encountered running before_hooks`)
)

// lastWord is the message that sums a failure up.
func (o outcome) lastWord() string {
	if o.err != nil && len(o.errors) > 0 {
		return withoutRepeats(o.errors[len(o.errors)-1])
	}
	for _, warning := range o.warnings {
		if undecoded().MatchString(warning) {
			return undecoded().ReplaceAllString(warning, "")
		}
	}
	lines := slices.Concat(slices.DeleteFunc(slices.Clone(o.errors), quotedLine().MatchString), o.other)
	if len(lines) == 0 && o.err != nil {
		return o.err.Error()
	}
	return strings.Join(distinct(lines), "\n")
}

var listHeading = lazy.Regexp(`^(\d+ errors|error) occurred:\s*\* `)

// withoutRepeats turns Terragrunt's list of errors into one that has each once.
func withoutRepeats(message string) string {
	list := listHeading().ReplaceAllString(strings.TrimSpace(message), "")
	items := strings.Split(list, "\n* ")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return strings.Join(distinct(items), "\n")
}

// distinct drops repeats: Terragrunt evaluates a file several times, and logs its errors each time.
func distinct(lines []string) (kept []string) {
	for _, line := range lines {
		if !slices.Contains(kept, line) {
			kept = append(kept, line)
		}
	}
	return kept
}

var quotedLine = lazy.Regexp(`^\s*\d+: `)
