package record

import "errors"

// Publish records how far publishing got. Without a PR it means "pushed, no PR".
type Publish struct {
	Header
	// Repo is "<owner>/<repo>".
	Repo   string `json:"repo"`
	Branch string `json:"branch"`
	Base   string `json:"base"`
	PR     int    `json:"pr,omitempty"`
	URL    string `json:"url,omitempty"`
}

// Validate implements Record.
func (p *Publish) Validate() error {
	if p.Branch == "" || p.PR < 0 {
		return errors.New("it names no branch, or a pull request that cannot exist")
	}
	return nil
}
