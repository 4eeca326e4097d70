package tfrun

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// outputArguments name a file that a data source writes during a plan: those of archive_file,
// and of the Alibaba and Tencent providers' data sources.
var outputArguments = []string{"output_path", "output_file", "result_output_file"}

// outputFiles keeps those writes away from the user's files. A path is known only once Terraform has evaluated it,
// so the configuration itself diverts every path that has not been cleared. A relative path is cleared by making
// it lead into the copy, where providers find the file as they would in the user's plan. An absolute one cannot be.
type outputFiles struct {
	dir string // with forward slashes
}

// parentStandIn keeps ".." from leading out of the folder of diverted files.
const parentStandIn = "%2E%2E"

// prefix starts every diverted path. The rest is the original, so an absolute one is in a folder of this name.
func (o outputFiles) prefix() string { return o.dir + "/diverted/_" }

// divert is an expression for where the path p goes.
func (o outputFiles) divert() string {
	return fmt.Sprintf(`join("", [%s, replace(p, "..", "%s")])`, quoted(o.prefix()), parentStandIn)
}

// guard wraps a path that is written to.
func (o outputFiles) guard() (before, after string) {
	cleared := fmt.Sprintf(`fileexists(join("/", [%s, sha256(p)]))`, quoted(o.dir+"/cleared"))
	return "[for p in [", fmt.Sprintf(`] : p == null || p == "" ? p : %s ? p : %s][0]`, cleared, o.divert())
}

// undivert wraps a reference to such a path, so that other values get the original.
func (o outputFiles) undivert() (before, after string) {
	return "[for p in [", fmt.Sprintf(`] : p == null ? p : replace(replace(p, %s, ""), "%s", "..")][0]`, quoted(o.prefix()), parentStandIn)
}

// preferDiverted wraps a path that is read, so that a diverted file is found.
func (o outputFiles) preferDiverted() (before, after string) {
	return "[for p in [", fmt.Sprintf(`] : fileexists(%[1]s) ? %[1]s : p][0]`, o.divert())
}

// prepareOutputs clears the paths that a state's data sources wrote last time, which spares a second run.
func (s *scratch) prepareOutputs(data []byte) error {
	// Not every provider makes the folders that it writes to.
	if err := os.MkdirAll(s.outputs.prefix(), 0o700); err != nil {
		return err
	}
	if !slices.ContainsFunc(outputArguments, func(name string) bool { return bytes.Contains(data, []byte(`"`+name+`"`)) }) {
		return nil
	}
	state, err := statefile.Parse(data)
	if err != nil {
		return nil //nolint:nilerr // The plan reports it.
	}
	for _, o := range state.Objects() {
		for _, name := range outputArguments {
			if _, err := s.clearOutput(jsonspan.Value(o.Attributes()).Key(name).Str()); err != nil {
				return err
			}
		}
	}
	return nil
}

// clearDiverted clears the paths that the last run diverted, and reports whether it must be repeated.
func (s *scratch) clearDiverted() (repeat bool, err error) {
	prefix := s.outputs.prefix()
	err = filepath.WalkDir(filepath.Dir(prefix), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		original := strings.ReplaceAll(strings.TrimPrefix(filepath.ToSlash(path), prefix), parentStandIn, "..")
		cleared, err := s.clearOutput(original)
		if err != nil || !cleared {
			return err
		}
		repeat = true
		return os.Remove(path)
	})
	return repeat, err
}

// clearOutput makes a relative path lead to a file of the copy's own, and reports whether it has newly done so.
func (s *scratch) clearOutput(path string) (bool, error) {
	sum := sha256.Sum256([]byte(path))
	mark := filepath.Join(s.outputs.dir, "cleared", hex.EncodeToString(sum[:]))
	if path == "" || path[0] == '/' || path[0] == '~' || filepath.IsAbs(path) || exists(mark) {
		return false, nil
	}
	// Each folder on the way is opened, so that the user's own links lead on within the copy.
	target := s.userDir
	for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if err := s.mirror.open(target); err != nil {
			return false, err
		}
		target = resolve(filepath.Join(target, part))
	}
	if err := s.mirror.own(target); err != nil {
		return false, err
	}
	// The path is not cleaned, since ".." after a link leads on from where the link does.
	if !strings.HasPrefix(resolve(s.dir+string(filepath.Separator)+path), s.mirror.base+string(filepath.Separator)) {
		return false, nil
	}
	return true, writeFile(mark, nil)
}
