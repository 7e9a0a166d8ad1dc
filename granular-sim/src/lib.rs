//! Simulates sand, grain and pebbles as rigid bodies with frictional contact.
