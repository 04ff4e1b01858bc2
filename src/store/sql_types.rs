//! The types of the entities' fields, and how each is read from a cell's bytes without a copy.

pub type Borrowed<'a, T> = <T as SqlType>::Borrowed<'a>;

pub trait SqlType {
    type Borrowed<'a>;

    fn borrowed(&self) -> Self::Borrowed<'_>;
    /// `cell` is `None` for a null. The answer is `None` if the cell holds no such value.
    fn read(cell: Option<&[u8]>) -> Option<Self::Borrowed<'_>>;
}

/// `sql_type!(Type as Borrowed, |own| borrowed, |bytes| read)`
macro_rules! sql_type {
    ($type:ty as $borrowed:ty, |$own:ident| $borrow:expr, |$bytes:ident| $read:expr) => {
        impl SqlType for $type {
            type Borrowed<'a> = $borrowed;

            fn borrowed(&self) -> Self::Borrowed<'_> {
                let $own = self;
                $borrow
            }

            fn read(cell: Option<&[u8]>) -> Option<Self::Borrowed<'_>> {
                let $bytes = cell?;
                $read
            }
        }
    };
}

sql_type!(String as &'a str, |text| text, |bytes| str::from_utf8(bytes).ok());
sql_type!(Vec<u8> as &'a [u8], |bytes| bytes, |bytes| Some(bytes));
sql_type!(i64 as i64, |number| *number, |bytes| integer(bytes));
sql_type!(i32 as i32, |number| *number, |bytes| integer(bytes)?.try_into().ok());
sql_type!(bool as bool, |flag| *flag, |bytes| Some(integer(bytes)? != 0));

/// PostgreSQL's have the width of their type, and SQLite's all have eight bytes.
fn integer(bytes: &[u8]) -> Option<i64> {
    match *bytes {
        [flag] => Some(flag.into()),
        [a, b, c, d] => Some(i32::from_be_bytes([a, b, c, d]).into()),
        _ => bytes.try_into().ok().map(i64::from_be_bytes),
    }
}

impl<T: SqlType> SqlType for Option<T> {
    type Borrowed<'a> = Option<T::Borrowed<'a>>;

    fn borrowed(&self) -> Self::Borrowed<'_> {
        self.as_ref().map(T::borrowed)
    }

    fn read(cell: Option<&[u8]>) -> Option<Self::Borrowed<'_>> {
        if cell.is_some() { T::read(cell).map(Some) } else { Some(None) }
    }
}
