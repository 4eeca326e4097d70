//go:build unix

package torture

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const grownConfig = `
variable "size" { default = 0 }
resource "terraform_data" "grown" { count = var.size }
`

// race has both tools edit one state. Each edit touches an object of its own, so none can hide the loss of another.
type race struct {
	*site
	want         map[string]string // as site.names, without what applies have created
	grown        map[string]bool
	edits, size  int
	ours, theirs int
	repeated     int
}

func raceTerraform(t *testing.T, on server) {
	if on.kind == "s3" {
		on = on.oneRequestAtATime(t)
	}
	r := &race{site: newSite(t, on), grown: map[string]bool{}}
	r.want = r.names(state(1))
	r.initialise(grownConfig)
	random, rounds := seeded(), 1
	if full {
		rounds = 12
	}
	r.waitForApply()

	// Terraform arrives while a commit of ours is half done, and waits.
	steps := r.stepsOf(r.ourEdit())
	for _, at := range sample(1, steps) {
		var theirs *running
		result := r.strike(r.ourEdit(), at, func() {
			theirs = r.start(r.theirEdit())
			if !theirs.await("Acquiring state lock") && !spoiled(r.stored()) {
				t.Errorf("Terraform did not wait at step %v:\n%s", at, &theirs.output)
			}
		})
		if result.Code != 0 {
			t.Fatal(result)
		}
		r.finish(theirs)
		r.audit()
	}

	// Two writers of ours and two of Terraform's, at moments spread over the time that a round takes.
	window := time.Second
	for range rounds {
		began := time.Now()
		theirs := []*running{r.start(r.theirEdit()), r.start(r.theirEdit())}
		var ours sync.WaitGroup
		for range 8 {
			cmd, delay := r.ourEdit(), time.Duration(random.Float64()*float64(window))
			ours.Go(func() {
				time.Sleep(delay)
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%v: %v\n%s", cmd.Args[1:], err, output)
				}
			})
		}
		ours.Wait()
		for _, command := range theirs {
			r.finish(command)
		}
		window = time.Since(began) / 2
		r.audit()
	}
	stored := r.stored()
	if r.must(r.onState("repair", "--yes")); r.stored() != stored {
		t.Error("repair found something to change")
	}
	t.Logf("%d writes of ours, %d of Terraform's, of which %d had to be repeated", r.ours, r.theirs, r.repeated)
}

// waitForApply starts an edit while an apply holds the lock and has yet to write.
func (r *race) waitForApply() {
	apply := r.apply()
	answer, err := apply.StdinPipe()
	check(r, err)
	theirs := r.start(apply)
	theirs.await("Only 'yes'")
	ours := r.start(r.ourEdit())
	if !ours.await("waiting up to") {
		r.Fatalf("it did not wait for Terraform:\n%s", &ours.output)
	}
	_, err = io.WriteString(answer, "yes\n")
	check(r, err)
	r.finish(theirs)
	r.finish(ours)
	r.audit()
}

// take returns the addresses for a rename of an object that no edit has touched, and expects that rename.
func (r *race) take() (id, from, to string) {
	r.edits++
	id = fmt.Sprint("object-", r.edits)
	from, r.want[id] = r.want[id], "moved_"+r.want[id]
	return id, "terraform_data." + from, "terraform_data." + r.want[id]
}

func (r *race) ourEdit() *exec.Cmd {
	id, from, to := r.take()
	if r.ours++; r.ours%4 == 0 {
		delete(r.want, id)
		return r.onState("rm", from, "--yes", patience)
	}
	return r.command("mv", from, to, "--verify=off", "--yes", patience)
}

func (r *race) theirEdit() *exec.Cmd {
	if r.theirs%3 == 0 {
		return r.apply("-auto-approve")
	}
	id, from, to := r.take()
	if r.theirs++; r.theirs%3 == 0 {
		delete(r.want, id)
		return r.project.Command("state", "rm", "-no-color", "-lock-timeout=5m", from)
	}
	return r.project.Command("state", "mv", "-no-color", "-lock-timeout=5m", from, to)
}

// apply creates one more object. The target spares those that have no block.
func (r *race) apply(flags ...string) *exec.Cmd {
	r.theirs++
	r.size++
	return r.project.Command(append([]string{"apply", "-no-color", "-lock-timeout=5m", "-target=terraform_data.grown", fmt.Sprint("-var=size=", r.size)}, flags...)...)
}

// audit fails unless the state shows every edit so far, and every object that an apply has made.
func (r *race) audit() {
	r.Helper()
	found, grown := r.names(r.stored()), 0
	for id, name := range found {
		if name == "grown" {
			grown, r.grown[id] = grown+1, true
			delete(found, id)
		}
	}
	if grown != r.size || len(r.grown) != r.size {
		r.Fatalf("%d applies made %d objects, of which %d are in the state", r.size, len(r.grown), grown)
	}
	if !maps.Equal(found, r.want) {
		r.Fatalf("an edit was lost (-want +found):\n%s", cmp.Diff(r.want, found))
	}
}

// running is a command whose output is read as it comes.
type running struct {
	cmd    *exec.Cmd
	lines  *bufio.Scanner
	output strings.Builder
}

func (s *site) start(cmd *exec.Cmd) *running {
	pipe, err := cmd.StdoutPipe()
	check(s, err)
	cmd.Stderr = cmd.Stdout
	check(s, cmd.Start())
	return &running{cmd: cmd, lines: bufio.NewScanner(pipe)}
}

// await reads until a line holds text, or the command ends.
func (r *running) await(text string) (found bool) {
	for !found && r.lines.Scan() {
		r.output.WriteString(r.lines.Text() + "\n")
		found = strings.Contains(r.lines.Text(), text)
	}
	return found
}

// gaveUp matches a Terraform that stopped before it did anything, in spite of -lock-timeout. It reads a local
// state before it has the lock, and it waits for no lock whose info is not yet there or has just gone.
var gaveUp = regexp.MustCompile(`Unsupported state file format|Error acquiring the state lock`)

func (r *race) finish(command *running) {
	r.Helper()
	for tries := 1; ; tries++ {
		for command.await("") {
		}
		err := command.cmd.Wait()
		if err == nil {
			return
		}
		if tries == 10 || command.cmd.Path != r.project.Tool || !gaveUp.MatchString(command.output.String()) {
			r.Fatalf("%v: %v\n%s", command.cmd.Args, err, &command.output)
		}
		r.repeated++
		command = r.start(r.project.Command(command.cmd.Args[1:]...))
	}
}
