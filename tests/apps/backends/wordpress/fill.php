<?php
// Installs WordPress, with a post for each row on standard input. The first row is the newest.
define('WP_INSTALLING', true);

// WordPress lets these be replaced: no mail is sent, and there is no "Hello world!".
function wp_new_blog_notification() {}
function wp_install_defaults() {}

require __DIR__ . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

$owner = wp_install('Products', 'ann', 'ann@blog.example', true)['user_id'];
update_option('permalink_structure', '/%year%/%monthnum%/%day%/%postname%/');
foreach (json_decode(file_get_contents('php://stdin'), true) as $row) {
    wp_insert_post([
        'post_author' => $owner,
        'post_title' => $row['name'],
        'post_content' => $row['city'],
        'post_date' => gmdate('Y-m-d H:i:s', strtotime('2024-01-01') - $row['id'] * DAY_IN_SECONDS),
        'post_status' => 'publish',
    ]);
}
