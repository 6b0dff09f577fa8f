//! usage: query FILE WORD...
//! Looks the words up in a saved filter, and then the IDs below 10,000.
//!
//! rustc --edition 2024 query.rs $(pkg-config --libs-only-L bloom)

use std::error::Error;
use std::ffi::{c_void, CStr, CString};
use std::os::raw::{c_char, c_int};

#[repr(C)]
struct BloomFilter(*mut c_void);

#[link(name = "bloomkit")]
unsafe extern "C" {
    fn BloomStatusMessage(status: i32) -> *const c_char;
    fn BloomFilterLoad(bf: &mut BloomFilter, path: *const c_char) -> i32;
    fn BloomFilterDestroy(bf: &mut BloomFilter);
    fn BloomFilterIsExist(bf: &BloomFilter, text: *const c_char) -> c_int;
    fn BloomFilterIsExistManyU64(
        bf: &BloomFilter,
        keys: *const u64,
        count: usize,
        results: *mut u8,
    ) -> i32;
}

fn check(status: i32) -> Result<(), Box<dyn Error>> {
    match status {
        0 => Ok(()),
        // The message is static, and never null.
        _ => Err(unsafe { CStr::from_ptr(BloomStatusMessage(status)) }
            .to_string_lossy()
            .into()),
    }
}

impl BloomFilter {
    fn load(path: &str) -> Result<Self, Box<dyn Error>> {
        let path = CString::new(path)?;
        let mut filter = BloomFilter(std::ptr::null_mut());
        check(unsafe { BloomFilterLoad(&mut filter, path.as_ptr()) })?;
        Ok(filter)
    }

    fn contains(&self, text: &CStr) -> bool {
        unsafe { BloomFilterIsExist(self, text.as_ptr()) != 0 }
    }

    fn contains_many(&self, keys: &[u64]) -> Result<Vec<bool>, Box<dyn Error>> {
        let mut found = vec![false; keys.len()];
        let results = found.as_mut_ptr().cast(); // each gets 0 or 1, which is a valid bool
        check(unsafe { BloomFilterIsExistManyU64(self, keys.as_ptr(), keys.len(), results) })?;
        Ok(found)
    }
}

impl Drop for BloomFilter {
    fn drop(&mut self) {
        unsafe { BloomFilterDestroy(self) }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let filter = BloomFilter::load(&arguments.next().ok_or("usage: query FILE WORD...")?)?;

    for word in arguments {
        let found = filter.contains(&CString::new(word.as_str())?);
        println!("{word}: {}", if found { "present" } else { "absent" });
    }

    let ids: Vec<u64> = (0..10_000).collect();
    let found = filter.contains_many(&ids)?;
    println!("IDs present: {}", found.iter().filter(|&&is| is).count());
    Ok(())
}
