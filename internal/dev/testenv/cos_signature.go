package testenv

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file checks signatures with no code from Tencent's SDKs, so that it can find fault with how they are used.

// cosKey is a secret that the account knows. A temporary one has a token.
type cosKey struct {
	secret  string
	token   string
	expired bool
}

func (k *cosKey) accepts(token string) bool { return !k.expired && token == k.token }

func mac(algorithm func() hash.Hash, key []byte, text string) []byte {
	h := hmac.New(algorithm, key)
	h.Write([]byte(text))
	return h.Sum(nil)
}

// headerValue includes the two headers that net/http keeps apart.
func headerValue(r *http.Request, name string) string {
	switch name {
	case "host":
		return r.Host
	case "content-length":
		return strconv.FormatInt(r.ContentLength, 10)
	}
	return r.Header.Get(name)
}

// checkQSign checks a request to COS.
func (c *COS) checkQSign(r *http.Request) *cosRefusal {
	fields := map[string]string{}
	for field := range strings.SplitSeq(r.Header.Get("Authorization"), "&") {
		name, value, _ := strings.Cut(field, "=")
		fields[name] = value
	}
	if fields["q-sign-algorithm"] != "sha1" {
		return &cosRefusal{http.StatusForbidden, "AccessDenied"}
	}
	key := c.keys[fields["q-ak"]]
	if key == nil {
		return &cosRefusal{http.StatusForbidden, "InvalidAccessKeyId"}
	}
	var start, end int64
	_, err := fmt.Sscanf(fields["q-sign-time"], "%d;%d", &start, &end)
	now := time.Now().Unix()
	if err != nil || now < start-60 || now > end {
		return &cosRefusal{http.StatusForbidden, "RequestTimeTooSkewed"}
	}

	parameters := map[string]string{}
	for name, values := range r.URL.Query() {
		parameters[strings.ToLower(name)] = values[0]
	}
	headers := map[string]string{}
	for name := range strings.SplitSeq(fields["q-header-list"], ";") {
		headers[name] = headerValue(r, name)
	}
	request := strings.ToLower(r.Method) + "\n" + r.URL.Path + "\n" + signedPairs(parameters) + "\n" + signedPairs(headers) + "\n"
	signKey := hex.EncodeToString(mac(sha1.New, []byte(key.secret), fields["q-key-time"]))
	signature := mac(sha1.New, []byte(signKey), fmt.Sprintf("sha1\n%s\n%x\n", fields["q-sign-time"], sha1.Sum([]byte(request))))
	if hex.EncodeToString(signature) != fields["q-signature"] {
		return &cosRefusal{http.StatusForbidden, "SignatureDoesNotMatch"}
	}
	if !key.accepts(r.Header.Get("X-Cos-Security-Token")) {
		return &cosRefusal{http.StatusBadRequest, "ExpiredToken"}
	}
	return nil
}

func signedPairs(values map[string]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, name+"="+strings.ReplaceAll(url.QueryEscape(values[name]), "+", "%20"))
	}
	return strings.Join(pairs, "&")
}

// checkTC3 checks a request to another service. It returns the code of its refusal, or "".
func (c *COS) checkTC3(r *http.Request, service string, body []byte) string {
	var credential, signedHeaders, given string
	authorization := strings.ReplaceAll(r.Header.Get("Authorization"), ",", "")
	_, err := fmt.Sscanf(authorization, "TC3-HMAC-SHA256 Credential=%s SignedHeaders=%s Signature=%s", &credential, &signedHeaders, &given)
	names := strings.Split(signedHeaders, ";")
	if err != nil || !slices.Contains(names, "host") || !slices.Contains(names, "content-type") {
		return "AuthFailure.InvalidAuthorization"
	}
	id, _, _ := strings.Cut(credential, "/")
	key := c.keys[id]
	if key == nil {
		return "AuthFailure.SecretIdNotFound"
	}
	timestamp, err := strconv.ParseInt(r.Header.Get("X-TC-Timestamp"), 10, 64)
	signed := time.Unix(timestamp, 0).UTC()
	if err != nil || time.Since(signed).Abs() > 5*time.Minute {
		return "AuthFailure.SignatureExpire"
	}

	headers := ""
	for _, name := range names {
		headers += name + ":" + strings.ToLower(headerValue(r, name)) + "\n"
	}
	request := fmt.Sprintf("%s\n/\n%s\n%s\n%s\n%x", r.Method, r.URL.RawQuery, headers, signedHeaders, sha256.Sum256(body))
	scope := []string{signed.Format(time.DateOnly), service, "tc3_request"}
	signKey := []byte("TC3" + key.secret)
	for _, part := range scope {
		signKey = mac(sha256.New, signKey, part)
	}
	text := fmt.Sprintf("TC3-HMAC-SHA256\n%d\n%s\n%x", timestamp, strings.Join(scope, "/"), sha256.Sum256([]byte(request)))
	if hex.EncodeToString(mac(sha256.New, signKey, text)) != given {
		return "AuthFailure.SignatureFailure"
	}
	if !key.accepts(r.Header.Get("X-TC-Token")) {
		return "AuthFailure.TokenFailure"
	}
	return ""
}
