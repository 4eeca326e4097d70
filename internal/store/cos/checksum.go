package cos

import (
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"maps"

	"github.com/tfsurgeon/tfsurgeon/internal/base/shell"
)

const (
	// md5Header is on every object that Terraform writes, and it reads none without.
	md5Header = "X-Cos-Meta-Md5"
	// acceptSetting is ours, and only a URL has it. Its value is an MD5, so it consents to one content and no later one.
	acceptSetting = "accept_md5"
)

func md5Of(data []byte) string {
	sum := md5.Sum(data)
	return hex.EncodeToString(sum[:])
}

// checkMD5 refuses a state that Terraform would refuse, unless the user has accepted that very content.
func (s *store) checkMD5(found object) error {
	actual := md5Of(found.data)
	if !found.exists || actual == found.recordedMD5 || actual == s.bucket.acceptedMD5 {
		return nil
	}
	query := maps.Clone(s.bucket.query)
	query.Set(acceptSetting, actual)
	return &checksumError{location: s.Location(), found: found, acceptingURL: s.Location() + "?" + query.Encode()}
}

// checksumError is an object whose MD5 header is missing or wrong.
type checksumError struct {
	location     string
	found        object
	acceptingURL string
}

func (e *checksumError) Error() string {
	problem := fmt.Sprintf("lacks the %s header, so another tool has stored it", md5Header)
	if e.found.recordedMD5 != "" {
		problem = fmt.Sprintf("has the MD5 %s, but its %s header says %.40q, so it was damaged or changed by another tool",
			md5Of(e.found.data), md5Header, e.found.recordedMD5)
	}
	look := shell.Command("tfsurgeon", "list", "--state", e.acceptingURL)
	keep := shell.Command("tfsurgeon", "bump", "--state", e.acceptingURL, "--verify=off")
	return fmt.Sprintf("%s %s. Terraform refuses to read it too.\nLook at it with `%s`.\n"+
		"If it is the right state, `%s` stores it with the header. If not, run `tfsurgeon history restore` with the same --state",
		e.location, problem, look, keep)
}

// Object implements backend.RefusedContent.
func (e *checksumError) Object() []byte { return e.found.data }
