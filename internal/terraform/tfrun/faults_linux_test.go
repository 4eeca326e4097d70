package tfrun

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// processesIn lists the programs that are working in dir.
func processesIn(dir string) []string {
	var found []string
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if cwd, _ := os.Readlink(link); cwd == dir {
			exe, _ := os.Readlink(filepath.Join(filepath.Dir(link), "exe"))
			found = append(found, filepath.Base(exe))
		}
	}
	return found
}

func TestCancelStopsAStuckProvider(t *testing.T) {
	for _, mode := range []proxyMode{proxyNone, proxyAll} {
		t.Run(string(mode), func(t *testing.T) { cancelStuckProvider(t, mode) })
	}
}

func cancelStuckProvider(t *testing.T, mode proxyMode) {
	p := newProject(t, "terraform", files{"main.tf": `data "local_file" "f" { filename = "pipe" }`})
	p.setenv("TFSURGEON_PROXY", string(mode))
	p.Init()
	pipe := filepath.Join(p.Dir, "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// Opening returns once the provider is reading, which it then does for ever.
	writer := make(chan *os.File, 1)
	go func() {
		f, _ := os.OpenFile(pipe, os.O_WRONLY, 0)
		writer <- f
		cancel()
	}()
	r := p.runner(Root{})
	_, err := r.Plan(ctx, Input{})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	defer (<-writer).Close()
	for deadline := time.Now().Add(time.Minute); len(processesIn(r.scratch.dir)) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still running: %v", processesIn(r.scratch.dir))
		}
	}
}

func TestProviderPanic(t *testing.T) {
	p := newProject(t, "terraform", files{"main.tf": ""})
	tool := p.faultyTool(`
echo '{"type":"diagnostic","diagnostic":{"severity":"error","summary":"Plugin did not respond"}}'
printf '\nStack trace from the terraform-provider-x plugin:\n\npanic: index out of range\n\ngoroutine 1 [running]:\n' >&2
exit 1`)
	_, err := p.runner(Root{Binary: tool}).Plan(t.Context(), Input{})
	failure := as[*Error](t, err)
	equal(t, true, failure.Crashed && strings.HasSuffix(failure.Stack, "goroutine 1 [running]:"))
	equal(t, true, strings.HasSuffix(failure.Error(), "panic: index out of range"))
}

func TestPluginTLSIsOffOnlyIfTheEnvironmentSaysSo(t *testing.T) {
	p := newProject(t, "terraform", files{"main.tf": ""})
	tool := p.faultyTool(`echo "switch=[$TF_DISABLE_PLUGIN_TLS]" >&2; exit 1`)
	for _, value := range []string{"", "1"} {
		t.Setenv("TF_DISABLE_PLUGIN_TLS", value)
		if _, err := p.runner(Root{Binary: tool}).Plan(t.Context(), Input{}); err == nil || !strings.Contains(err.Error(), "switch=["+value+"]") {
			t.Errorf("with %q: %v", value, err)
		}
	}
}
