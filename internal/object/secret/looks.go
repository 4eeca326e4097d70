package secret

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// This file tells what a value looks like, for when its name or its place leaves a doubt.

// distinctive is the length from which a secret is unlikely to occur in other text by chance.
const distinctive = 8

func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isLower(b byte) bool  { return 'a' <= b && b <= 'z' }
func isUpper(b byte) bool  { return 'A' <= b && b <= 'Z' }
func isLetter(b byte) bool { return isLower(b) || isUpper(b) }
func isAlnum(b byte) bool  { return isLetter(b) || isDigit(b) }
func isQuote(b byte) bool  { return b == '"' || b == '\'' }
func isBlank(b byte) bool  { return b == ' ' || b == '\t' }
func isSpace(b byte) bool  { return isBlank(b) || b == '\n' || b == '\r' }

func isNameByte(b byte) bool { return isAlnum(b) || b == '_' || b == '-' || b == '.' }

// skip returns the first offset from i on whose byte fails the test.
func skip(text string, i int, test func(byte) bool) int {
	for i < len(text) && test(text[i]) {
		i++
	}
	return i
}

// skipBack returns where the run of bytes that pass the test, and end at i, starts.
func skipBack(text string, i int, test func(byte) bool) int {
	for i > 0 && test(text[i-1]) {
		i--
	}
	return i
}

// byteAt is 0 outside the text.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func isOneOf(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return len(word) == len(text) && strings.EqualFold(word, text) })
}

// tellsNothing counts "true" and "false", which are a flatmap's booleans.
func tellsNothing(text string) bool { return text == "" || text == "true" || text == "false" }

var switches = []string{
	"", "true", "false", "yes", "no", "on", "off", "null", "nil", "none", "enabled", "disabled", "required", "optional",
	"aws_iam", "custom", "cognito_user_pools", "seconds", "minutes", "hours", "days", Mask,
}

// isSwitch reports a value that chooses a behaviour, as in authorization = "NONE".
func isSwitch(text string) bool { return isOneOf(text, switches) }

var commonWords = []string{
	"production", "development", "staging", "default", "localhost", "127.0.0.1", "0.0.0.0/0", "postgres", "postgresql",
	"administrator", "username", "password", "database", "standard", "internal", "external", "private", "public", "sensitive",
	"terraform", "kubernetes", "string", "number",
}

// isCommon reports a value that is everywhere. Providers mark a whole argument sensitive, whatever it holds.
func isCommon(text string) bool {
	return isSwitch(text) || isOneOf(text, commonWords) || isIdentifier(text)
}

// shortIdentifier matches the IDs of EC2, an AWS account, and a region.
var shortIdentifier = lazy.Regexp(`^(?:(?:i|ami|vpc|vpce|subnet|sg|sgr|vol|snap|eni|igw|nat|rtb|acl|tgw|pcx|lt|fs|eipalloc)-[0-9a-f]{8,17}|\d{12}|` +
	`(?:us|eu|ap|sa|ca|me|af|il|mx|cn|europe|asia|australia|northamerica|southamerica)(?:-gov)?-[a-z]+-?\d{1,2}-?[a-z]?)$`)

// isIdentifier reports the name of something in a cloud, which may say where a secret is kept.
func isIdentifier(text string) bool {
	if hasAnyPrefix(text, "arn:", "/subscriptions/", "projects/", "https://www.googleapis.com/") {
		return !strings.ContainsAny(text, " \n?")
	}
	const longest = 30
	mayBeShort := len(text) <= longest && (len(text) == 12 || strings.Contains(text, "-"))
	return mayBeShort && shortIdentifier().MatchString(text)
}

// isLocation reports an identifier, a URL or a file's path.
func isLocation(text string) bool {
	return isIdentifier(text) || strings.Contains(text, "://") || isFilePath(text)
}

// isFilePath wants lower case after the first slash, since a key in base64 can start with one too.
func isFilePath(text string) bool {
	if !hasAnyPrefix(text, "/", "./", "../", "~/", "file://") {
		return false
	}
	return text == strings.ToLower(text) || hasAnyPrefix(text, "/etc/", "/var/", "/run/", "/home/", "/opt/", "/tmp/")
}

// isTemplate reports a value that is filled in elsewhere, such as ${password} or {{resolve:ssm:…}}.
func isTemplate(text string) bool {
	return (hasAnyPrefix(text, "${", "{{") && strings.HasSuffix(text, "}")) ||
		(hasAnyPrefix(text, "$(", "@Microsoft.KeyVault(") && strings.HasSuffix(text, ")"))
}

// reference matches the start of a variable, an expression or a placeholder, in the languages that scripts and settings use.
var reference = lazy.Regexp(`^(?:\$[{(]|\$\$\{|\{\{|<%|<<|%\{|` + "`" + `|\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d|env:\w+)(?:$|[^\w$@#!%^&*+=])|%\w+%$|%[sv]$|<[\w -]+>|` +
	`![A-Z][A-Za-z]+$|[*.…]+$|[A-Za-z_][\w.]*[(\[](?:$|["'$)]|[a-z_.]+(?:$|[,)\]]))|` +
	`(?:var|local|data|module|each|self|this|os|process|env|secrets|[a-z0-9]+_[a-z0-9_]+)\.[A-Za-z_]|(?:VALUE|PASSWORD|TOKEN|SECRET)$)`)

// standsForSecret reports a word of a script that only says where a secret comes from.
func standsForSecret(word string) bool {
	return isSwitch(word) || hasAnyPrefix(word, Mask) || isIdentifier(word) || isFilePath(word) || reference().MatchString(word)
}

// isWordy reports words and numbers in one letter case, as names are made: web-01, scram-sha-256, AWS_IAM.
func isWordy(text string) bool {
	var lower, upper bool
	for i := range len(text) {
		b := text[i]
		lower = lower || isLower(b)
		upper = upper || isUpper(b)
		letterAfterDigit := isLetter(b) && isDigit(byteAt(text, i-1))
		if (lower && upper) || letterAfterDigit || (!isNameByte(b) && b != '/') {
			return false
		}
	}
	return true
}

// looksGenerated reports a single word in which digits and letter cases are mixed as no name has them.
func looksGenerated(text string) bool {
	if len(text) < distinctive || strings.ContainsAny(text, " \n") {
		return false
	}
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("-_./:", r) }) {
		if len(part) >= distinctive && isMixed(part) {
			return true
		}
	}
	return false
}

// looksLikePassword reports a single word that is no name, number, time or document: q7Zx81Lm, summer2024, open!sesame.
func looksLikePassword(text string) bool {
	if len(text) < shortestShared || strings.ContainsAny(text, " \n") || hasAnyPrefix(text, "{", "[") {
		return false
	}
	letters := skip(text, 0, isLetter)
	isNumberedWord := letters > 0 && isDigit(byteAt(text, letters)) && skip(text, letters, isAlnum) == len(text)
	return isNumberedWord || strings.ContainsAny(text, "!#$%&^?~") || looksGenerated(text)
}

func isMixed(word string) bool {
	var digitsMet, casesMet int
	for i := 1; i < len(word); i++ {
		if isDigit(word[i]) != isDigit(word[i-1]) {
			digitsMet++
		} else if isUpper(word[i]) && isLower(word[i-1]) {
			casesMet++
		}
	}
	// camelCase changes its case about once in six letters.
	const shortestWord = 5
	return digitsMet > 1 || (digitsMet > 0 && casesMet > 0) || casesMet*shortestWord > len(word) ||
		(digitsMet > 0 && word != strings.ToLower(word) && word != strings.ToUpper(word))
}
