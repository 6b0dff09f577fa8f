//! usage: query FILE KEY...
//! Looks the keys up in a saved filter, and then the IDs from -5,000 to 4,999.
//!
//! rustc --edition 2024 query.rs $(pkg-config --libs-only-L bloom)

use std::error::Error;
use std::ffi::{c_void, CStr, CString};
use std::os::raw::{c_char, c_int};

const BLOOM_IO_ERROR: i32 = 17;

#[repr(C)]
struct BloomFilter(*mut c_void);

#[link(name = "bloomkit")]
unsafe extern "C" {
    fn BloomStatusMessage(status: i32) -> *const c_char;
    fn BloomFilterLoad(bf: &mut BloomFilter, path: *const c_char) -> i32;
    fn BloomFilterDestroy(bf: &mut BloomFilter);
    fn BloomFilterIsExistText(bf: &BloomFilter, text: *const u8, size: usize) -> c_int;
    fn BloomFilterIsExistManyI64(
        bf: &BloomFilter,
        keys: *const i64,
        count: usize,
        results: *mut u8,
    ) -> i32;
}

fn check(status: i32) -> Result<(), Box<dyn Error>> {
    match status {
        0 => Ok(()),
        BLOOM_IO_ERROR => Err(std::io::Error::last_os_error().into()),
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

    fn contains(&self, text: &str) -> bool {
        unsafe { BloomFilterIsExistText(self, text.as_ptr(), text.len()) != 0 }
    }

    fn contains_many(&self, keys: &[i64]) -> Result<Vec<bool>, Box<dyn Error>> {
        let mut found = vec![false; keys.len()];
        let results = found.as_mut_ptr().cast(); // each gets 0 or 1, which is a valid bool
        check(unsafe { BloomFilterIsExistManyI64(self, keys.as_ptr(), keys.len(), results) })?;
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
    let filter = BloomFilter::load(&arguments.next().ok_or("usage: query FILE KEY...")?)?;

    for key in arguments {
        let found = filter.contains(&key);
        println!("{key}: {}", if found { "present" } else { "absent" });
    }

    let ids: Vec<i64> = (-5000..5000).collect();
    let found = filter.contains_many(&ids)?;
    println!("IDs present: {}", found.iter().filter(|&&is| is).count());
    Ok(())
}
