package testenv

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"time"
)

type cosTag struct{ TagKey, TagValue string }

// apiAnswer is what goes inside "Response".
type apiAnswer map[string]any

func apiRefusal(code string) apiAnswer {
	return apiAnswer{"Error": map[string]string{"Code": code, "Message": "refused by the stand-in"}}
}

// serveAPI answers with HTTP 200 whatever happens, as these services do.
func (c *COS) serveAPI(w http.ResponseWriter, r *http.Request, service string, body []byte) {
	answer := c.act(r, service, body)
	answer["RequestId"] = "1"
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]apiAnswer{"Response": answer})
}

func (c *COS) act(r *http.Request, service string, body []byte) apiAnswer {
	if code := c.checkTC3(r, service, body); code != "" {
		return apiRefusal(code)
	}
	if r.Header.Get("X-TC-Version") != "2018-08-13" {
		return apiRefusal("NoSuchVersion")
	}
	var asked struct {
		cosTag
		RoleArn, RoleSessionName string
		DurationSeconds          int64
	}
	if json.Unmarshal(body, &asked) != nil {
		return apiRefusal("InvalidParameter")
	}
	tag := asked.cosTag
	switch service + ":" + r.Header.Get("X-TC-Action") {
	case "tag:CreateTag":
		if c.tags[tag] {
			return apiRefusal("ResourceInUse.TagDuplicate")
		}
		c.tags[tag] = true
		return apiAnswer{}
	case "tag:DeleteTag":
		if !c.tags[tag] {
			return apiRefusal("ResourceNotFound.TagNonExist")
		}
		delete(c.tags, tag)
		return apiAnswer{}
	case "tag:DescribeTags":
		if !c.tags[tag] {
			return apiAnswer{"TotalCount": 0, "Tags": []cosTag{}}
		}
		return apiAnswer{"TotalCount": 1, "Tags": []cosTag{tag}}
	case "sts:AssumeRole":
		if asked.RoleArn != COSRole {
			return apiRefusal("UnauthorizedOperation")
		}
		if asked.RoleSessionName == "" || asked.DurationSeconds > 43200 {
			return apiRefusal("InvalidParameter.ParamError")
		}
		return apiAnswer{"Credentials": c.issueKey("role"), "ExpiredTime": time.Now().Unix() + asked.DurationSeconds}
	}
	return apiRefusal("InvalidAction")
}

func (c *COS) serveMetadata(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/latest/meta-data/cam/security-credentials/"+COSInstanceRole {
		http.NotFound(w, r)
		return
	}
	answer := c.issueKey("instance")
	answer["ExpiredTime"] = time.Now().Add(time.Hour).Unix()
	answer["Code"] = "Success"
	_ = json.NewEncoder(w).Encode(answer)
}

// issueKey makes a temporary key, whose ID starts with its origin.
func (c *COS) issueKey(origin string) apiAnswer {
	id := origin + "-" + rand.Text()
	key := &cosKey{secret: rand.Text(), token: rand.Text()}
	c.keys[id] = key
	return apiAnswer{"TmpSecretId": id, "TmpSecretKey": key.secret, "Token": key.token}
}

// ExpireTokens ends every temporary key that has been issued.
func (c *COS) ExpireTokens() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range c.keys {
		key.expired = key.token != ""
	}
}
