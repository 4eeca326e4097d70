package terragrunt

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// source is where a unit's module comes from.
type source struct {
	// address is without credentials.
	address string
	// root is the folder that Terragrunt copies, or "" if it downloads it.
	root string
	// subdir is the module's place below that, which follows the // of the address.
	subdir string
}

var remoteSource = lazy.Regexp(`^(\w+::|\w\w+://|[\w.-]+@[\w.-]+:)`)

func parseSource(unitDir, address string) source {
	if address == "" {
		return source{root: unitDir}
	}
	plain, _, _ := strings.Cut(strings.TrimPrefix(address, "file://"), "?")
	scheme := 0
	if at := strings.Index(plain, "://"); at >= 0 {
		scheme = at + len("://")
		if strings.HasPrefix(plain[scheme:], "/") { // as in tfr:///namespace/name/provider
			scheme++
		}
	}
	root, subdir, _ := strings.Cut(plain[scheme:], "//")
	s := source{address: withoutCredentials(plain), subdir: filepath.FromSlash(subdir)}
	// github.com/a/b is remote too, and an archive is unpacked.
	if info, err := os.Stat(resolve(unitDir, root)); err == nil && info.IsDir() && !remoteSource().MatchString(plain) {
		s.root = resolve(unitDir, root)
	}
	return s
}

func withoutCredentials(address string) string {
	getter, rest, forced := strings.Cut(address, "::")
	if !forced {
		return redactURL(address)
	}
	return getter + "::" + redactURL(rest)
}

func redactURL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil {
		return address
	}
	parsed.User = nil
	return parsed.String()
}

// ModuleDir is the folder of the user's that holds the unit's module. It is "" if Terragrunt downloads that.
func (u *Unit) ModuleDir() string {
	if u.source.root == "" {
		return ""
	}
	return resolve(u.source.root, u.source.subdir)
}

// Copies are the working copies that Terragrunt has made so far, the latest first. One that is for an earlier
// source may be among them, and with a shared download directory so may those of other units: see SharesCache.
func (u *Unit) Copies() (dirs []string) {
	cache := u.cache()
	downloads, _ := fs.Glob(os.DirFS(cache), "*/*")
	modified := map[string]int64{}
	for _, download := range downloads {
		dir := filepath.Join(cache, download, u.source.subdir)
		if info, err := os.Stat(filepath.Join(dir, moduleManifest)); err == nil {
			dirs = append(dirs, dir)
			modified[dir] = info.ModTime().UnixNano()
		}
	}
	slices.SortFunc(dirs, func(a, b string) int { return cmp.Compare(modified[b], modified[a]) })
	return dirs
}

// LatestCopy is the working copy that Terragrunt used last, or Dir if there is none or the unit's cannot be told.
func (u *Unit) LatestCopy() string {
	if copies := u.Copies(); len(copies) > 0 && !u.SharesCache() {
		return copies[0]
	}
	return u.Dir
}

// LikelyCopy is LatestCopy, or else a path as deep in the cache, from which a relative path that leaves the cache leads to the same place.
func (u *Unit) LikelyCopy() string {
	if latest := u.LatestCopy(); latest != u.Dir {
		return latest
	}
	return filepath.Join(u.cache(), "UNIT", "SOURCE", u.source.subdir)
}

// SharesCache reports a download directory that may serve other units too.
func (u *Unit) SharesCache() bool { return u.cache() != resolve(u.Dir, cacheFolder) }

// Caches reports a path in the unit's download directory.
func (u *Unit) Caches(path string) bool { return tffile.IsWithin(u.cache(), path) }

func (u *Unit) cache() string {
	return resolve(u.Dir, cmp.Or(setting("DOWNLOAD_DIR"), setting("DOWNLOAD"), u.config.DownloadDir, cacheFolder))
}

// Files returns the configuration files of the root module as Terragrunt puts them together: those in
// moduleDir, then the unit's own, then what it generates. The file that remote_state generates is empty.
func (u *Unit) Files(moduleDir string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, dir := range []string{moduleDir, u.Dir} {
		names, _ := tffile.List(dir) // Terragrunt reports a source that is missing.
		for _, name := range names {
			src, err := tffile.Read(filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			files[name] = src
		}
	}
	for _, file := range u.generated() {
		name := filepath.Clean(file.Path)
		if _, present := files[name]; tffile.IsConfig(name) && (!present || file.IfExists != "skip") {
			files[name] = []byte(file.Contents)
		}
	}
	return files, nil
}

// NameOf returns the path by which the root module knows a file of the unit or of its source.
func (u *Unit) NameOf(path string) (name string, copied bool) {
	moduleDir := u.ModuleDir()
	inModule := moduleDir != "" && tffile.IsWithin(moduleDir, path)
	// One of the two folders may hold the other.
	if tffile.IsWithin(u.Dir, path) && (!inModule || len(u.Dir) >= len(moduleDir)) {
		name, err := filepath.Rel(u.Dir, path)
		return name, err == nil
	}
	if moduleDir == "" || !tffile.IsWithin(u.source.root, path) {
		return "", false
	}
	name, err := filepath.Rel(moduleDir, path)
	return name, err == nil
}

// Reads reports whether a file of the user's reaches the root module, and is not replaced there by one of the unit's own.
func (u *Unit) Reads(path string) bool {
	name, copied := u.NameOf(path)
	if !copied || u.Caches(path) {
		return false
	}
	own := filepath.Join(u.Dir, name)
	return own == path || !filepath.IsLocal(name) || !exists(own)
}

// NoPlaceError says that a file of a unit's root module has no origin that we may write.
type NoPlaceError struct {
	// reason says why, and advice where the text belongs.
	reason, advice string
	// text is what was to be added.
	text []byte
}

func (e *NoPlaceError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s. %s, and run the command again.\n\n%s", e.reason, e.advice, e.text))
}

// WithText has an error of Origin print the text that found no place.
func WithText(err error, text []byte) error {
	if noPlace, ok := errors.AsType[*NoPlaceError](err); ok {
		noPlace.text = text
	}
	return err
}

func noPlace(advice, format string, args ...any) error {
	return &NoPlaceError{reason: fmt.Sprintf(format, args...), advice: advice}
}

// Origin returns the file of the user's from which the working copy in workDir gets, or would get, the file of that name.
// With inUnit, a new one goes beside terragrunt.hcl.
func (u *Unit) Origin(workDir, name string, inUnit bool) (string, error) {
	own := filepath.Join(u.Dir, name)
	// Values belong to one unit, whoever shares its module.
	perUnit := inUnit || !tffile.IsConfig(filepath.Base(name))
	isGenerated := slices.ContainsFunc(u.generated(), func(file generatedFile) bool { return filepath.Clean(file.Path) == name })
	path := filepath.Join(u.ModuleDir(), name)
	const otherFile = "Name another file with --out"
	switch {
	case isGenerated:
		return "", noPlace(otherFile, "Terragrunt generates %s", name)
	case exists(own):
		path = own
	case perUnit && u.sourceHas(workDir, name):
		return "", noPlace(otherFile, "a %s in %s would hide that of the unit's source", name, u.Dir)
	case perUnit:
		path = own
	case u.ModuleDir() == "":
		advice := "Add the text below to that module"
		if !InStack(own) {
			advice += ", or pass --in-unit to keep it in " + u.Dir
		}
		return "", noPlace(advice, "the unit's source is %s, which is no folder on this machine", u.source.address)
	}
	if InStack(path) {
		return "", noPlace("Add the text below to the unit's source in "+stackFile, "a stack generates %s, so %s would not last there", filepath.Dir(path), name)
	}
	return path, nil
}

func (u *Unit) sourceHas(workDir, name string) bool {
	isHidden := strings.HasPrefix(filepath.Base(name), ".")
	return !isHidden && exists(filepath.Join(cmp.Or(u.ModuleDir(), workDir), name))
}
