package tfrun

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Variables travel as *.auto.tfvars files whose names sort in Terraform's order
// of precedence. terraform-exec passes no TF_VAR_* beside a chosen environment,
// nor any variable to init and show, where OpenTofu needs them. Files also keep
// secrets out of the process list. For a plan they leave the module: see passVarFiles.
const (
	firstVarFile = "!" + scratchPrefix + "env.auto.tfvars.json"
	lastVarFiles = "}}" + scratchPrefix + "%04d.auto.tfvars" // sorts after letters; 0.11 would expand a "~"
)

// varSource is one -var or one -var-file.
type varSource struct {
	origin     string
	assignment string
	file       string
}

func (root Root) varSources(at *site) []varSource {
	var sources []varSource
	for _, file := range root.VarFiles {
		if at.unit != nil {
			file = tffile.Within(at.unit.Dir, file)
		}
		if root.SplitFrom != "" {
			sources = append(sources, varSource{origin: "--var-file", file: tffile.Within(root.SplitFrom, file)})
		}
		if root.SplitFrom == "" || exists(tffile.Within(root.Dir, file)) {
			sources = append(sources, varSource{origin: "--var-file", file: file})
		}
	}
	for _, assignment := range root.Vars {
		sources = append(sources, varSource{origin: "--var", assignment: assignment})
	}
	return sources
}

// addVarFiles adds every variable to files, the root module's files for a run.
func (s *scratch) addVarFiles(files map[string][]byte, declared map[string]variable) error {
	env, err := envVars(s.site.env, declared, files)
	if err != nil {
		return err
	}
	files[firstVarFile] = env
	s.aliases[firstVarFile] = "TF_VAR_*"
	for i, source := range s.vars {
		name := fmt.Sprintf(lastVarFiles, i)
		alias := source.file
		if source.file == "" || strings.HasSuffix(source.file, ".json") {
			name += ".json"
		}
		if source.file == "" {
			alias = source.origin
			files[name], err = s.assignmentFile(source, declared)
		} else {
			files[name], err = s.readVarFile(source)
		}
		if err != nil {
			return err
		}
		s.aliases[name] = alias
	}
	return s.addRemoteVars(files, declared)
}

// passVarFiles moves our variables files out of the root module, where fileset and archives
// would take them in, and names them as arguments, which outrank any name of the user's.
// The caller must call putBack, even on error.
func (s *scratch) passVarFiles() (opts []tfexec.PlanOption, putBack func() error, err error) {
	var moved []string
	putBack = func() (err error) {
		for _, name := range moved {
			err = errors.Join(err, os.Rename(filepath.Join(s.base, name), filepath.Join(s.dir, name)))
		}
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(s.aliases)) {
		if !exists(filepath.Join(s.dir, name)) {
			continue
		}
		if err := os.Rename(filepath.Join(s.dir, name), filepath.Join(s.base, name)); err != nil {
			return nil, putBack, err
		}
		moved = append(moved, name)
		opts = append(opts, tfexec.VarFile(filepath.Join(s.base, name)))
	}
	return opts, putBack, nil
}

// readVarFile reads a file only once, since it may be a pipe.
func (s *scratch) readVarFile(source varSource) ([]byte, error) {
	if data, ok := s.varFiles[source.file]; ok {
		return data, nil
	}
	data, err := tffile.Read(tffile.Within(s.userDir, source.file))
	if err != nil {
		return nil, fmt.Errorf("cannot read the variables file named by %s: %w", source.origin, err)
	}
	s.varFiles[source.file] = data
	return data, nil
}

func (s *scratch) assignmentFile(source varSource, declared map[string]variable) ([]byte, error) {
	name, raw, ok := strings.Cut(source.assignment, "=")
	if !ok {
		return nil, fmt.Errorf("a variable given by %s has no \"=\": write NAME=VALUE", source.origin)
	}
	v, ok := declared[name]
	if !ok && s.site.splitFrom != "" {
		return nil, nil
	}
	if !ok && !s.binary.Legacy() && !s.configBroken {
		return nil, fmt.Errorf("%s sets %q, but the root module declares no such variable", source.origin, name)
	}
	value, err := v.encode(raw)
	if err != nil {
		return nil, fmt.Errorf("variable %q, set by %s: %w", name, source.origin, err)
	}
	return json.Marshal(map[string]json.RawMessage{name: value})
}

// loadsItself reports a variables file of the root module that Terraform reads unasked.
func loadsItself(name string) bool {
	plain := strings.TrimSuffix(name, ".json")
	return plain == "terraform.tfvars" || (strings.HasSuffix(plain, ".auto.tfvars") && filepath.Base(name) == name)
}

// variablesSetIn names what the chosen variables files set.
func variablesSetIn(files map[string][]byte, isChosen func(file string) bool) map[string]bool {
	names := map[string]bool{}
	for file, src := range files {
		if !isChosen(file) {
			continue
		}
		body, _ := parseBody(file, src)
		attrs, _ := body.JustAttributes()
		for name := range attrs {
			names[name] = true
		}
	}
	return names
}

// envVars encodes TF_VAR_*, leaving out what the module's own variables files
// set: they outrank the environment, yet are loaded before ours.
func envVars(env map[string]string, declared map[string]variable, files map[string][]byte) ([]byte, error) {
	outranked := variablesSetIn(files, loadsItself)
	values := map[string]json.RawMessage{}
	for name, v := range declared {
		raw, ok := env["TF_VAR_"+name]
		if !ok || outranked[name] {
			continue
		}
		value, err := v.encode(raw)
		if err != nil {
			return nil, fmt.Errorf("TF_VAR_%s: %w", name, err)
		}
		values[name] = value
	}
	if len(values) == 0 {
		return nil, nil
	}
	return json.Marshal(values)
}

// encode reads a value as Terraform reads it from a command line.
func (v variable) encode(raw string) (json.RawMessage, error) {
	if !v.structured {
		return json.Marshal(raw)
	}
	expr, diags := tffile.ParseExpression("", []byte(raw))
	if !diags.HasErrors() {
		value, valueDiags := expr.Value(nil)
		diags = valueDiags
		if !diags.HasErrors() {
			return ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
		}
	}
	// The detail may quote the value.
	return nil, fmt.Errorf("its type calls for a value in HCL syntax: %s", diags[0].Summary)
}
