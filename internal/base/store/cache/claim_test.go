package cache

import (
	"os"
	"testing"
	"time"
)

func TestAClaimHoldsUntilItIsReleased(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	key := Key{Trace: "t", Part: "1"}
	release, ok := f.Claim(key)
	if _, again := f.Claim(key); !ok || again || f.IsClaimed(Key{Trace: "t", Part: "2"}) {
		t.Fatalf("the first claim is granted: %v; the second: %v", ok, again)
	}
	release()
	if f.IsClaimed(key) {
		t.Error("the claim holds after its release")
	}
}

func TestAClaimEndsEvenIfItIsReleasedAtOnce(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	for i := range 100 {
		release, ok := f.Claim(Key{Trace: "t", Part: "1"})
		if !ok {
			t.Fatalf("claim %d is refused after the release of the one before", i)
		}
		release()
	}
}

func TestTheClaimOfAKilledProgramLapses(t *testing.T) {
	f := Folder{Path: t.TempDir()}
	key := Key{Trace: "t", Part: "1"}
	if err := os.WriteFile(f.claimPath(key), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(f.claimPath(key), time.Time{}, time.Now().Add(-2*ClaimLapse)); err != nil {
		t.Fatal(err)
	}
	release, ok := f.Claim(key)
	if !ok {
		t.Fatal("a claim that nobody renews still holds")
	}
	release()
}
