package run

import (
	"encoding/json"
	"fmt"
)

// MarshalShares writes the value of each share under its key, in the order of the shares.
func MarshalShares[S interface {
	~uint8
	Key() string
}](values []float64) ([]byte, error) {
	text := []byte{'{'}
	for share, value := range values {
		if share > 0 {
			text = append(text, ',')
		}
		number, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "%q:%s", S(share).Key(), number)
	}
	return append(text, '}'), nil
}
