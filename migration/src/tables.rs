//! Short ways to say a table and an index.

use sea_orm_migration::prelude::*;

use crate::dialect::keep_in_key_order;

pub type Name = &'static str;

/// There are no foreign keys: the server's locks keep the rows consistent, and each key would cost every send.
pub async fn table(
    manager: &SchemaManager<'_>,
    name: Name,
    key: &[Name],
    columns: impl IntoIterator<Item = ColumnDef>,
) -> Result<(), DbErr> {
    let mut table = Table::create();
    table.table(name);
    for column in columns {
        table.col(column);
    }
    let mut primary = Index::create();
    for column in key {
        primary.col(*column);
    }
    keep_in_key_order(manager, &mut table, key);
    manager.create_table(table.primary_key(&mut primary).take()).await
}

pub fn index(table: Name, name: Name, columns: &[Name]) -> IndexCreateStatement {
    let mut index = Index::create();
    index.table(table).name(format!("{table}_{name}"));
    for column in columns {
        index.col(*column);
    }
    index
}

/// An index of only the rows in which each of `present` has a value.
pub fn sparse_index(table: Name, name: Name, columns: &[Name], present: &[Name]) -> IndexCreateStatement {
    let mut index = index(table, name, columns);
    for column in present {
        index.and_where(Expr::col(*column).is_not_null());
    }
    index
}

pub async fn indexes(
    manager: &SchemaManager<'_>,
    indexes: impl IntoIterator<Item = IndexCreateStatement>,
) -> Result<(), DbErr> {
    for index in indexes {
        manager.create_index(index).await?;
    }
    Ok(())
}
