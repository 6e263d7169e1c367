// Package timeline turns bursts into pixels and text.
package timeline
