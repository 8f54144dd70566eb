#include "agent/mono/options.h"
#include "unit.h"

static const FilterSubject add_line = {
    .assembly = "Store",
    .name_space = "Shop.Sales",
    .type = "Cart`1/Line",
    .method = "Add",
    .full_name = "Shop.Sales.Cart`1/Line<int>:Add (int,string)",
    .in_program = true,
};

static void assert_verdicts(const char *const *options, bool expected)
{
    for (; *options; options++) {
        AgentOptions parsed = options_parse_for_mono(*options, "");
        assert_true(parsed.filter.count > 0);
        if (filter_accepts(&parsed.filter, &add_line) != expected)
            print_error("wrong for %s\n", *options);
        assert_int_equal(filter_accepts(&parsed.filter, &add_line), expected);
    }
}

TEST(patterns_that_take_the_method)
{
    assert_verdicts((const char *[]){"c,include=Store",
                                     "c,include=Shop",
                                     "c,include=Shop.Sales",
                                     "c,include=Shop.Sales.Cart",
                                     "c,include=Shop.Sales.Cart`1",
                                     "c,include=Cart",
                                     "c,include=Line",
                                     "c,include=Cart+Line",
                                     "c,include=Shop.Sales.Cart/Line:Add",
                                     "c,include=Line::Add",
                                     "c,include=*:A*",
                                     "c,include=Store.dll",
                                     "c,include=Line.Add",
                                     "c,include=Cart`1<int>",
                                     "c,include=\"Line<int>:Add (int,string)\"",
                                     "c,include=Shop.*",
                                     "c,include=A:Store",
                                     "c,include=N:Shop",
                                     "c,include=\"Shop.Sales.Cart`1/Line<int>:Add (int,string)\"",
                                     "c,exclude=System",
                                     "c,include=Other,include=Shop",
                                     "callspec=program",
                                     "callspec=\"all,-N:Shop,T:Shop.Sales.Cart`1\"",
                                     NULL},
                    true);
}

TEST(patterns_that_leave_it_out)
{
    assert_verdicts((const char *[]){"c,include=Sho", "c,include=Sales", "c,include=Shop.Sale",
                                     "c,include=Line:Ad", "c,include=Cart:Add", "c,include=N:Store",
                                     "c,include=A:Shop", "c,include=T:Shop", "c,exclude=Line",
                                     "c,exclude=Shop,include=Line", "callspec=Shop",
                                     "callspec=wrapper", "callspec=all\\,-Store", NULL},
                    false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_that_take_the_method),
        cmocka_unit_test(patterns_that_leave_it_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
