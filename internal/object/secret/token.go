package secret

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// This file finds the secrets whose own shape gives them away.

// tokenPrefixes start the tokens of well-known services. The ID of an AWS access key is left out: it is no secret.
var tokenPrefixes = []string{
	"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", // GitHub
	"glpat-", "glrt-", "gldt-", "glptt-", // GitLab
	"xoxa-", "xoxb-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-", // Slack
	"sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", // Stripe
	"AIza", "ya29.", "GOCSPX-", // Google
	"hvs.", "hvb.", "hvr.", // Vault
	"dop_v1_", "doo_v1_", "dor_v1_", // DigitalOcean
	"glsa_", "glc_", "eyJrIjoi", // Grafana
	"shpat_", "shpss_", "shpca_", // Shopify
	"sk-ant-", "sk-proj-", "sk-svcacct-", "hf_",
	"SG.", "npm_", "pypi-AgE", "dckr_pat_", "tskey-", "NRAK-", "AGE-SECRET-KEY-1", "ATATT3", "dp.st.", "pul-", "sntrys_",
}

const (
	shortestToken     = 24
	shortestTokenBody = 16
)

func tokenSpans(text string) []span {
	var spans []span
	for start := 0; start+shortestToken <= len(text); {
		end := skip(text, start, isNameByte)
		if end-start >= shortestToken {
			word := strings.TrimRight(text[start:end], ".")
			if isToken(word) {
				spans = append(spans, span{start, start + len(word)})
			}
		}
		start = end + 1
	}
	return spans
}

func isToken(word string) bool {
	isJWT := strings.HasPrefix(word, "eyJ") && strings.Contains(word, ".eyJ") && strings.Count(word, ".") == 2
	if isJWT || strings.Contains(word, ".atlasv1.") {
		return true
	}
	return slices.ContainsFunc(tokenPrefixes, func(prefix string) bool {
		body, found := strings.CutPrefix(word, prefix)
		return found && len(body) >= shortestTokenBody && !isPlainName(body)
	})
}

// isPlainName keeps npm_config_registry_address from being taken for a token.
func isPlainName(text string) bool {
	if !isWordy(text) {
		return false
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '_' || r == '-' || r == '.' }) {
		if len(word) >= shortestTokenBody {
			return false
		}
	}
	return true
}

var privateKeyHeading = lazy.Regexp(`^-----BEGIN (?:[A-Z0-9 ]*PRIVATE KEY|OpenVPN Static key)`)

// privateKeySpans takes a key that is cut short to the end of the text.
func privateKeySpans(text string) []span {
	const begin, finish, dashes = "-----BEGIN ", "-----END ", "-----"
	var spans []span
	for start := next(text, 0, begin); start >= 0; {
		end := start + len(begin)
		if privateKeyHeading().MatchString(text[start:min(len(text), start+longestName)]) {
			end = after(text, after(text, end, finish), dashes)
			spans = append(spans, span{start, end})
		}
		start = next(text, end, begin)
	}
	if start := next(text, 0, "PuTTY-User-Key-File-"); start >= 0 {
		spans = append(spans, span{start, lineEnd(text, after(text, start, "Private-MAC:"))})
	}
	return spans
}

// after returns the offset behind the first part from i on, or the text's length.
func after(text string, i int, part string) int {
	if at := next(text, i, part); at >= 0 {
		return at + len(part)
	}
	return len(text)
}
