package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

const serverStartLimit = 2 * time.Minute

// watchdog becomes the server, leaving a child that stops it once standard
// input closes. The kernel closes that pipe however the test process ends.
// It insists, because Consul has been seen to catch a SIGTERM and run on.
const watchdog = `exec 3<&0
(
	read -r _ <&3
	for _ in 1 2 3 4 5; do kill $$ || exit; sleep 1; done
	kill -9 $$
) 2>/dev/null &
exec "$@" </dev/null 3<&-`

// Server is a background process that ends with the test, even if the test
// process panics, times out or is killed.
type Server struct {
	t       testing.TB
	logPath string
	exited  chan struct{}
}

// StartServer starts program with the complete environment env.
func StartServer(t testing.TB, env []string, program string, args ...string) *Server {
	t.Helper()
	return startServer(t, func(cmd *exec.Cmd) { cmd.Env = env }, program, args...)
}

func startServer(t testing.TB, prepare func(*exec.Cmd), program string, args ...string) *Server {
	t.Helper()
	dir := t.TempDir()
	s := &Server{t: t, logPath: filepath.Join(dir, "server.log"), exited: make(chan struct{})}
	log, err := os.Create(s.logPath)
	must(t, err)
	defer log.Close()

	cmd := exec.Command("sh", append([]string{"-c", watchdog, "sh", program}, args...)...)
	cmd.Dir = dir
	prepare(cmd)
	cmd.Stdout = log
	cmd.Stderr = log
	lifeline, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	go func() {
		_ = cmd.Wait()
		close(s.exited)
	}()
	t.Cleanup(func() {
		_ = lifeline.Close()
		<-s.exited
	})
	return s
}

// Log returns all that the server has printed.
func (s *Server) Log() string {
	s.t.Helper()
	log, err := os.ReadFile(s.logPath)
	must(s.t, err)
	return string(log)
}

// WaitFor waits until the log matches pattern, and returns the match and its groups.
func (s *Server) WaitFor(pattern string) []string {
	s.t.Helper()
	re := regexp.MustCompile(pattern)
	limit := time.After(serverStartLimit)
	for {
		if match := re.FindStringSubmatch(s.Log()); match != nil {
			return match
		}
		select {
		case <-s.exited:
			s.t.Fatalf("the server exited before printing %q:\n%s", pattern, s.Log())
		case <-limit:
			s.t.Fatalf("the server did not print %q within %s:\n%s", pattern, serverStartLimit, s.Log())
		case <-time.After(20 * time.Millisecond):
		}
	}
}
